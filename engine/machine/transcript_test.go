package machine_test

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/fleet/fleet/engine/machine"
)

var update = flag.Bool("update", false, "rewrite the transcripts with what the machine does")

// Each file of testdata holds workflows, of which the first is run, and last a
// transcript. A line "> KIND ADDRESS [WORD]" is an event, whose word is a
// failure's reason, a tree, a hold or "false". The lines indented under it are
// what the machine makes of it: each stage that settles or loops, then each command.
func TestTranscripts(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("there are no transcripts: %v", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			texts := map[string]string{}
			for _, f := range archive.Files[:len(archive.Files)-1] {
				texts[f.Name] = string(f.Data)
			}
			p, err := compile(archive.Files[0].Name, texts)
			if err != nil {
				t.Fatal(err)
			}
			want := &archive.Files[len(archive.Files)-1].Data
			switch got := play(machine.New(p), string(*want)); {
			case *update:
				*want = got
				if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
					t.Fatal(err)
				}
			case !bytes.Equal(got, *want):
				t.Errorf("the transcript is now:\n%s", got)
			}
		})
	}
}

func play(m *machine.Machine, transcript string) []byte {
	var out bytes.Buffer
	say := func(words ...any) { fmt.Fprintln(&out, " ", strings.Join(strings.Fields(fmt.Sprintln(words...)), " ")) }
	m.Notify = func(c machine.Change) {
		route := ""
		if c.Rule != nil {
			route = "-> " + c.Rule.Def.To.Value
		}
		say(c.At, c.Status, c.Failure.Reason, route)
	}
	addresses := map[string]machine.Address{} // by the kind of command and their written form
	for line := range strings.Lines(transcript) {
		if !strings.HasPrefix(line, " ") {
			out.WriteString(line)
		}
		if !strings.HasPrefix(line, ">") {
			continue
		}
		commands, err := m.Apply(parseEvent(m, line, addresses))
		for _, c := range commands {
			addresses[string(answeredBy[c.Kind])+c.At.String()] = c.At
			say(c.Kind, c.At)
		}
		if err != nil {
			say("error:", err)
		} else if m.Status != machine.Running {
			say("the run", m.Status, m.Root().Failure.Reason)
		}
	}
	return out.Bytes()
}

func parseEvent(m *machine.Machine, line string, addresses map[string]machine.Address) machine.Event {
	words := slices.Concat(strings.Fields(line), []string{"", ""})
	kind, written, word := words[1], words[2], words[3]
	at, evaluated := addresses[kind+written]
	if !evaluated {
		at = addresses[written]
	}
	e := machine.Event{Kind: machine.EventKind(kind), Address: at, Holds: word != "false", Tree: word, Hold: machine.Hold(word)}
	if e.Result = (&machine.Result{Failure: machine.Failure{Reason: machine.Reason(word)}}); e.Kind == machine.Entered {
		e.Settings = settingsOf(m.Locate(at).Plan)
	}
	if word == "error" {
		e.Error, e.Result.Final = "it cannot be done", true
	}
	return e
}
