package tasks

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/fleet/fleet/internal/journal"
)

// Whatever an agent asks for, a task keeps its gates and is not done, and the graph stays sound.
func TestAnAgentCannotPassOverAGate(t *testing.T) {
	store, err := journal.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	projects := 0
	id := rapid.SampledFrom([]string{"a", "b", "c"})
	ids, gates := rapid.SliceOfN(id, 0, 2), rapid.SliceOfN(rapid.SampledFrom([]string{"tests", "lint"}), 0, 2)
	rapid.Check(t, func(t *rapid.T) {
		projects++
		b := Board{Store: store, Project: fmt.Sprint(projects), By: Agent, CheckGate: func(string) error { return nil }}
		var before List
		for range 12 {
			var err error
			switch rapid.IntRange(0, 2).Draw(t, "action") {
			case 0:
				_, err = b.Add(Spec{ID: id.Draw(t, "id"), Title: "Do it", After: ids.Draw(t, "after"), Gates: gates.Draw(t, "gates")})
			case 1:
				state := rapid.SampledFrom([]State{"", Ready, Done, Failed, Unverified}).Draw(t, "state")
				_, err = b.Update(Change{After: ids.Draw(t, "after"), Gates: gates.Draw(t, "gates"), State: state}, id.Draw(t, "id"))
			default:
				_, err = b.Remove(ids.Draw(t, "ids")...)
			}
			if _, refused := errors.AsType[Refusal](err); err != nil && !refused {
				t.Fatal(err)
			}
			now, err := b.List()
			if err != nil {
				t.Fatal(err)
			}
			for _, was := range before {
				if len(was.Gates) > 0 && !slices.ContainsFunc(now, func(task Task) bool { return task.ID == was.ID && !lacks(task.Gates, was.Gates) }) {
					t.Fatalf("%v lost a gate: %v", was, now)
				}
			}
			if slices.ContainsFunc(now, func(task Task) bool { return task.Finished() && len(task.Gates) > 0 }) {
				t.Fatalf("a task with gates is finished: %v", now)
			}
			before = now
		}
	})
}

func TestAStepAddsOnce(t *testing.T) {
	store, err := journal.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	b := Board{Store: store, Project: "p"}
	for range 2 {
		if added, err := b.AddOnce(Step{"run", "add"}, Spec{Title: "Do it"}); err != nil || len(added) != 1 || added[0].ID != "1" {
			t.Fatal(added, err)
		}
	}
}
