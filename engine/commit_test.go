package engine_test

import (
	"fmt"
	"testing"

	"github.com/fleet/fleet/engine/machine"
)

func chain(n int, stage string) string {
	text := "stages:"
	for i := range n {
		text += fmt.Sprintf("\n  - { name: s%d, %s }", i, stage)
	}
	return text
}

// The rig also checks, of every step of every test, that its start was committed first.
func TestCommits(t *testing.T) {
	for name, c := range map[string]struct {
		workflow      string
		beforeTheLast int
	}{
		"one for each stage of a chain": {chain(50, "run: 1s"), 50},
		"none for pure stages":          {chain(50, "set: { a: 1 }, when: visit == 1, gates: [{ check: output.a == 1 }]"), 0},
		"none for skipped stages":       {chain(50, "run: 1s, when: visit > 1"), 0},
		"none for entering a call":      {chain(50, "workflow: callee"), 50},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(r *rig) {
				if r.drive(forever, machine.Succeeded); r.commits != c.beforeTheLast+1 {
					r.Errorf("%d commits, want %d", r.commits, c.beforeTheLast+1)
				}
			}, c.workflow, chain(1, "run: 1s"))
		})
	}
}

func TestNothingIsLaunchedAfterAFailedCommit(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.failCommit = 2
		r.drive(forever, machine.Stopped)
		r.ran("a 0-1", "other 0-1")
		if r.commits != 2 {
			r.Errorf("%d commits were tried, want none after the second", r.commits)
		}

		// The result of a was lost with that commit, so it is done again.
		r.failCommit, r.spans = 0, nil
		r.drive(forever, machine.Succeeded)
		r.ran("a 1-2", "b 2-3", "other 1-11")
	}, `stages:
  - { name: a, run: 1s }
  - { name: b, run: 1s }
  - { name: other, after: [], run: 10s }`)
}
