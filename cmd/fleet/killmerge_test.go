package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/fleet/fleet/internal/runs"
)

// TestKillAndMerge kills a run of agents in worktrees again and again. All of
// their work must arrive, once, and no agent may start again after its merge began.
func TestKillAndMerge(t *testing.T) {
	t.Parallel()
	path := pathWithoutAgents(t)
	for seed := range (*killSeeds + 3) / 4 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			v := newVictim(t, path)
			v.check(os.RemoveAll(v.home))
			v.check(os.CopyFS(v.home, os.DirFS("../../testdata/worktrees/killed")))
			writeFile(t, filepath.Join(v.home, "config.json"),
				fmt.Sprintf(`{"provider": "p", "providers": {"p": {"type": "command", "command": ["bash", %q]}}}`, filepath.Join(v.home, "agent.sh")))

			random := rand.New(rand.NewPCG(seed, 0))
			var report *runs.Report
			for kills := 0; report == nil; kills++ { // the delays grow, so that it gets on however slow the machine is
				report = v.runUntil(func() bool { return true }, time.Duration(random.Int64N(int64(100+30*kills)))*time.Millisecond)
				if v.begun = v.shell(v.dir, "fleet show last >/dev/null && echo yes || true") != ""; report != nil {
					t.Logf("killed %d times", kills)
				}
			}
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

func (v *victim) shell(dir, script string) string {
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = dir, v.env
	out, err := cmd.Output()
	v.check(err)
	return string(out)
}
