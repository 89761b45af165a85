package schedule

import (
	"testing"
	"time"

	"github.com/fleet/fleet/internal/journal"
)

func TestNothingThatWasPassedOverIsLeftToFire(t *testing.T) {
	store, err := journal.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	first := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	s := journal.Schedule{ID: "s", Terms: journal.Terms{When: "1h", Zone: "UTC", CatchUp: true}, Next: first}
	if _, err := store.AddSchedule(s); err != nil {
		t.Fatal(err)
	}
	if err := store.ClaimFires(s, first.Add(time.Hour), []journal.Fire{{Schedule: "s", At: first, Outcome: journal.Queued, Count: 1}}); err != nil {
		t.Fatal(err)
	}
	s.Next = first.Add(time.Hour)
	now := first.Add(3*time.Hour + time.Minute)
	if next, err := PassOver(store, s, now, "why"); err != nil || !next.Equal(first.Add(4*time.Hour)) {
		t.Fatalf("next is %v, %v", next, err)
	}
	next, open, err := store.Agenda(firedPrefix, ServedPrefix)
	if s, _ = store.Schedule("s"); err != nil || open || !next.After(now) || s.Totals[journal.Missed] != 4 {
		t.Errorf("next %v, open %v, totals %v, %v", next, open, s.Totals, err)
	}
}
