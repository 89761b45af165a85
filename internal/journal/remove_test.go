package journal

import (
	"maps"
	"slices"
	"testing"

	"github.com/fleet/fleet/engine/machine"
)

func TestEveryTableHasAnUpkeep(t *testing.T) {
	s, err := Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	tables, err := selectAll(s, func(name *string) []any { return []any{name} },
		"SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY name")
	if covered := slices.Sorted(maps.Keys(upkeeps)); err != nil || !slices.Equal(tables, covered) {
		t.Errorf("the tables are %q, but upkeeps in remove.go has %q (%v)", tables, covered, err)
	}
}

// A process that found a run before it was removed must not reach the next one, nor a watcher miss that one.
func TestANewRunDoesNotTakeARemovedOnesPlace(t *testing.T) {
	s := open(t, t.TempDir())
	older, latest := write(t, s), write(t, s)
	found, err := s.Find(latest.ID, "")
	check(t, err)
	before, err := s.LatestMark()
	check(t, err)
	check(t, s.Remove([]string{latest.ID, older.ID}))
	write(t, s)
	next := write(t, s)

	fails(t, found.Read(func(machine.Event) error { return nil }), "it is missing")
	check(t, found.Record(machine.Succeeded, Summary{}))
	if check(t, next.Refresh()); next.Status != machine.Running {
		t.Errorf("the new run is %s", next.Status)
	}
	after, err := s.LatestMark()
	check(t, err)
	if begun, err := s.Between(before, after); err != nil || len(begun) != 2 {
		t.Errorf("%d runs are seen to have begun (%v)", len(begun), err)
	}
}
