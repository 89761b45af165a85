package engine_test

import (
	"context"
	"fmt"
	"log"
	"strings"
	"testing/fstest"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
)

const shout = `---
params:
  words: { type: list }
stages:
  - name: shout
    forEach: params.words
    agents: [reviewer]
    prompt: "{{ item }}"
outputs:
  all: "{{ join(map(stages.shout.output, .output), ' ') }}"
---`

// A shouter is an Executor whose agents repeat their prompts in capitals. The
// other methods serve crashes, loops that write, and run.*, which it has none of.
type shouter struct{ engine.Executor }

func (shouter) Execute(_ context.Context, t *engine.Task) engine.Outcome {
	return engine.Outcome{Output: strings.ToUpper(t.Inputs.Prompt)}
}

// This runs a workflow with a journal in memory and an executor of its own.
func Example() {
	catalog := definitions.Open(definitions.Options{Bundled: fstest.MapFS{"workflows/shout.workflow.md": {Data: []byte(shout)}}})
	def, err := catalog.Workflow("shout")
	if err != nil {
		log.Fatal(err)
	}
	p, err := plan.Compile(def, plan.Params{Catalog: catalog})
	if err != nil {
		log.Fatal(err)
	}
	with, err := engine.Bind(p.Root, map[string]any{"words": []any{"hello", "world"}})
	if err != nil {
		log.Fatal(err)
	}

	m, journal := machine.New(p), new(engine.Memory)
	status, err := engine.Drive(context.Background(), engine.Params{Machine: m, With: with, Journal: journal, Executor: shouter{}})
	if err != nil {
		log.Fatal(err)
	}
	outputs, err := (&value.Decoder{Blobs: journal}).Decode(m.Root().Outputs)
	fmt.Println(status, outputs, err)
	// Output: succeeded map[all:HELLO WORLD] <nil>
}
