// Package rehearse runs workflow tests. A case is a run of the real engine in
// which a stub stands in for every effect: no process starts, and nothing is stored.
package rehearse

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
)

// maxEvents stops a case whose loops allow more passes than anyone would wait for.
const maxEvents = 1_000_000

// A Result is what came of a case.
type Result struct {
	Case *definitions.Case
	// Status is that of the run, or "" if it was refused or could not go on.
	Status machine.Status
	// Failures are empty if the case passed.
	Failures definitions.Problems
	// Path lists the stages as they settled or went round a loop.
	Path []machine.Change

	outputs map[string]any
	facts   map[string]bool // the fields of run that were read
}

// A rehearsal is one case being run. It is the run's journal and its executor.
type rehearsal struct {
	engine.Memory
	Result
	machine *machine.Machine
	stop    context.CancelFunc

	events  int
	changes int                          // how many steps have changed the tree
	called  map[string]definitions.Stubs // by the path of the frame that they are for
	prompts map[string][]prompt          // by trail, of the stages whose prompts are expected
}

// Run runs a case that Check has found no fault with. The error is the engine's own, or ctx's.
func Run(ctx context.Context, p *plan.Plan, c *definitions.Case) (*Result, error) {
	return watch(ctx, p, c, func(*engine.Task) {})
}

// watch is Run, and shows each step to see before it is stubbed.
func watch(ctx context.Context, p *plan.Plan, c *definitions.Case, see func(*engine.Task)) (*Result, error) {
	r := &rehearsal{
		Result:  Result{Case: c, facts: map[string]bool{}},
		machine: machine.New(p), called: map[string]definitions.Stubs{"": c.Stubs}, prompts: map[string][]prompt{},
	}
	given, _ := c.Arguments(p.Root.Def.Params)
	with, refusal := engine.Bind(p.Root, given)
	if r.expectRefusal(refusal); refusal != nil || c.Expect.Refused != nil {
		return &r.Result, nil
	}
	for _, expected := range c.Expect.Prompts {
		r.prompts[trailOf(expected.Name.Value)] = nil
	}
	r.machine.Notify = func(c machine.Change) { r.Path = append(r.Path, c) }

	running, stop := context.WithCancel(ctx)
	defer stop()
	r.stop = stop
	stub := func(t *engine.Task) (engine.Outcome, bool) {
		see(t)
		return r.stub(t)
	}
	status, err := engine.Drive(running, engine.Params{Machine: r.machine, With: with, Journal: r, Executor: r, Stub: stub, Observe: r.count})
	if err != nil || running.Err() != nil {
		return &r.Result, cmp.Or(err, ctx.Err())
	}
	outputs, err := r.decode(r.machine.Root().Outputs)
	if err != nil {
		return nil, err
	}
	r.Status = status
	r.outputs, _ = outputs.(map[string]any)
	return &r.Result, r.expectRun()
}

// abort fails the case, whatever the workflow would have made of it.
func (r *rehearsal) abort(pos definitions.Pos, format string, args ...any) engine.Outcome {
	r.Failures.Errorf(pos, format, args...)
	r.stop()
	return engine.Outcome{Hold: machine.Uncertain}
}

func (r *rehearsal) count(machine.Event) {
	if r.events++; r.events == maxEvents {
		r.abort(r.Case.Name.Pos, "the run was still going after the limit of 1,000,000 events; allow its loops fewer passes")
	}
}

func (r *rehearsal) decode(v value.Value) (any, error) { return (&value.Decoder{Blobs: r}).Decode(v) }

// Commit keeps no events, since a case is never resumed.
func (r *rehearsal) Commit([]machine.Event) error { return nil }

// Execute is never reached: stub answers for every effect.
func (r *rehearsal) Execute(_ context.Context, t *engine.Task) engine.Outcome {
	return engine.Outcome{Failure: machine.Fault(fmt.Sprintf("a test cannot execute %s", t.At))}
}

// Recover is never reached either.
func (r *rehearsal) Recover(ctx context.Context, t *engine.Task) engine.Outcome {
	return r.Execute(ctx, t)
}

// Snapshot names the tree by the number of changes so far.
func (r *rehearsal) Snapshot(context.Context, engine.Space) (string, error) {
	return strconv.Itoa(r.changes), nil
}

const standInDiff = "diff --git a/stub b/stub\n--- a/stub\n+++ b/stub\n@@ -1 +1 @@\n-before\n+after\n"

// Fact gives what the case says of the run, or else a stand-in.
func (r *rehearsal) Fact(_ context.Context, space engine.Space, name string) (string, error) {
	r.facts[name] = true
	if fact, ok := r.Case.Run[name]; ok {
		return fact, nil
	}
	if name == "diff" && r.changes > 0 {
		return standInDiff, nil
	}
	standIns := map[string]string{"id": "test", "workspace": cmp.Or(space.Dir, "/workspace"), "scratch": "/scratch", "branch": cmp.Or(space.Branch, "main"), "base": "0000000"}
	return standIns[name], nil
}
