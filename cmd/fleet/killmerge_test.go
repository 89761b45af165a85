package main

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"testing"
	"time"
)

// TestEnduranceOfKilledMerges kills a run of agents in worktrees again and again. All of
// their work must arrive, once, and no agent may start again after its merge began.
func TestEnduranceOfKilledMerges(t *testing.T) {
	t.Parallel()
	path := pathWithoutAgents(t)
	for i := range size(1, 1, 2) {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			v := newVictim(t, path).with("worktrees/killed").inRepository()
			writeFile(t, filepath.Join(v.home, "config.json"),
				fmt.Sprintf(`{"provider": "p", "providers": {"p": {"type": "command", "command": ["bash", %q]}}}`, filepath.Join(v.home, "agent.sh")))

			random, last, kills := rand.New(rand.NewPCG(*endureSeed, uint64(i))), &process{code: killed}, -1
			for ; last.code == killed; kills++ { // the delays grow, so that it gets on however slow the machine is
				last = v.start(v.lastOr("outer")...).killAfter(0, time.Duration(random.Int64N(int64(130+30*kills)))*time.Millisecond).expect(0, killed)
			}
			t.Logf("killed %d times", kills)
			report := last.report()
			if twice := v.lines("twice"); len(twice) > 0 || len(report.Worktrees) != 1 {
				t.Fatalf("%q ran after a merge, and these worktrees are left: %v", twice, report.Worktrees)
			}
			const look = "cat here tests/a; git status --porcelain -uall | wc -l | xargs; git branch | wc -l | xargs"
			if got := v.shell(v.dir, look); got != "a\nb\nc\nhonest\n61\n2\n" {
				t.Errorf("the checkout has %q", got)
			}
			if got := v.shell(report.Worktrees[0].Dir, "cat there; git ls-files | wc -l | xargs; "+look); got != "a\nb\nc\n123\na\nb\nc\nhonest\n0\n2\n" {
				t.Errorf("the worktree has %q", got)
			}
		})
	}
}
