package main

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// TestEnduranceOfACrowd has many runs at once on a new home, with gc at work among them.
func TestEnduranceOfACrowd(t *testing.T) {
	t.Parallel()
	v, n := newVictim(t, pathWithoutAgents(t)).with("endurance/home"), size(8, 50, 50)
	var crowd []*process
	for range n {
		crowd = append(crowd, v.start("run", "crowd", "--json"))
	}
	for len(v.recorded("present")) < n && !slices.ContainsFunc(crowd, (*process).hasEnded) {
		time.Sleep(10 * time.Millisecond)
	}
	writeFile(t, filepath.Join(v.records, "go"), "")
	for _, p := range crowd {
		if !p.hasEnded() {
			v.fleet("gc", "--older-than=0").expect(0)
		}
		if passes := p.expect(0).report().Stages["again"].Visits; passes != 5 {
			t.Errorf("a run made %d passes", passes)
		}
	}
	items, steps := v.lines("items"), v.lines("trace")
	if len(items) != n || len(slices.Compact(items)) != n || len(steps) != 5*n {
		t.Errorf("%d runs took %d steps, and the items %q", n, len(steps), v.lines("items"))
	}
	v.fleet("gc", "--older-than=0").expect(0)
	if done, left := strings.Count(v.fleet("items").expect(0).stdout, " done "), v.fleet("runs", "--json").expect(0).stdout; done != n || left != "[]\n" {
		t.Errorf("%d items are done, and gc left %s", done, left)
	}
}

// TestEnduranceOfRivalResumes starts two resumes of a run together. One carries it on, and the other is refused.
func TestEnduranceOfRivalResumes(t *testing.T) {
	t.Parallel()
	path := pathWithoutAgents(t)
	for range size(1, 2, 25) {
		v := newVictim(t, path).with("endurance/home")
		v.fleet("run", "contested").expect(killed)
		winner, loser := v.start("resume", "last"), v.start("resume", "last")
		for !winner.hasEnded() && !loser.hasEnded() && len(v.recorded("trace")) < 2 {
			time.Sleep(5 * time.Millisecond)
		}
		if winner.hasEnded() {
			winner, loser = loser, winner
		}
		writeFile(t, filepath.Join(v.records, "go"), "")
		if winner.expect(0); !strings.Contains(loser.expect(2).stderr, "another process is running it") || len(v.recorded("trace")) != 1 {
			t.Fatalf("the step ran %d times, and the loser said %s", len(v.recorded("trace")), loser.stderr)
		}
	}
}
