package journal

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/fleet/fleet/engine/value"
)

// TestClaims holds any mix of claims and settlements against a map.
func TestClaims(t *testing.T) {
	s, err := Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	if _, err := s.db.Exec("PRAGMA synchronous=OFF"); err != nil {
		t.Fatal(err)
	}
	serial := 0
	rapid.Check(t, func(t *rapid.T) {
		serial++
		project, model := fmt.Sprint(serial), map[string]Item{}
		runs := rapid.Map(rapid.IntRange(1, 3), func(n int) *Run { return &Run{ID: fmt.Sprint(project, "-", n), store: s} })
		t.Repeat(map[string]func(*rapid.T){
			"claim": func(t *rapid.T) {
				serial++
				r, c := runs.Draw(t, "run"), Claim{Project: project, Step: fmt.Sprint(serial), Limit: rapid.IntRange(1, 4).Draw(t, "limit"), MaxFailures: 2}
				var want []value.Value
				for _, key := range rapid.SliceOf(rapid.StringMatching("[a-f]")).Draw(t, "keys") {
					c.Offers = append(c.Offers, Offer{key, value.Of(key)})
					if item, known := model[key]; len(want) < c.Limit && (!known || item.State == Free && item.Failures < 2) {
						want, model[key] = append(want, value.Of(key)), Item{Key: key, State: Claimed, Failures: item.Failures, Run: r.ID, Step: c.Step}
					}
				}
				claimErr := r.Claim(c)
				if got, err := r.Claimed(c.Step); claimErr != nil || err != nil || !slices.EqualFunc(got, want, slices.Equal) {
					t.Fatalf("claimed %s, want %s (%v, %v)", got, want, claimErr, err)
				}
			},
			"settle": func(t *rapid.T) {
				r := runs.Draw(t, "run")
				held, err := r.Holdings()
				for i, item := range held {
					if item != model[item.Key] {
						t.Fatalf("it holds %v, want %v", item, model[item.Key])
					}
					held[i].State = rapid.SampledFrom([]string{Done, Free, Free}).Draw(t, "state")
					held[i].Failures += rapid.IntRange(0, 1).Draw(t, "failures")
					model[item.Key] = held[i]
				}
				if err != nil || r.Settle(held) != nil {
					t.Fatal("cannot settle: ", err)
				}
			},
		})
	})
}
