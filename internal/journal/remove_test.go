package journal

import (
	"maps"
	"slices"
	"testing"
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
