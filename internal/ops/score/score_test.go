package score_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/ops/ledger"
	"github.com/fleet/fleet/internal/ops/score"
	"github.com/fleet/fleet/internal/runs"
)

// BenchmarkScores reads and scores the work of 10,000 stored runs.
func BenchmarkScores(b *testing.B) {
	const stored = 10_000
	check := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	home, now := b.TempDir(), time.Now()
	c, _, err := config.Load(nil, func(name string) string { return map[string]string{"FLEET_HOME": home}[name] })
	check(err)
	h := runs.NewHost(c, home, nil)
	store, err := h.Store()
	check(err)
	defer h.Close()
	for i := range stored {
		r, err := store.Create(journal.Header{}, nil)
		check(err)
		began := now.Add(-time.Duration(i) * time.Minute).UnixMilli()
		w := journal.Work{Step: "fix", Agent: fmt.Sprint("agent", i%10), Type: "code", Kind: journal.Gated, Outcome: journal.Success, Began: began, Ended: began + 1000}
		r.BeginWork(w)
		r.EndWork(w)
		check(r.Commit([]machine.Event{{Kind: machine.Began}}))
		r.Close()
	}
	for b.Loop() {
		entries, err := ledger.Read(h)
		check(err)
		if agents := score.Agents(entries, &c.Ops, now); agents[0].Tasks != stored/10 {
			b.Fatal(agents[0])
		}
	}
}
