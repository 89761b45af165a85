package journal

import (
	"database/sql"
	"encoding/hex"
	"maps"
	"slices"
	"time"
)

// An upkeep says how a table takes part in garbage collection. A table that is zero here is never collected.
type upkeep struct {
	// needs selects the ids of the runs that its rows cannot do without, each with the reason.
	needs string
	// sweep deletes the rows that are of no more use once runs have been removed.
	// It may read :cutoff, the Unix time in milliseconds before which things are old.
	sweep string
}

// upkeeps has an entry for every table.
var upkeeps = map[string]upkeep{
	"runs": {needs: `SELECT header ->> '$.fork.run', 'the unfinished run ' || id || ' was forked from it' FROM runs
		WHERE status NOT IN ('succeeded', 'failed', 'cancelled') AND header ->> '$.fork.run' IS NOT NULL`},
	"commits":     {}, // they go with their run
	"definitions": {sweep: "DELETE FROM definitions WHERE hash NOT IN (SELECT header ->> 'definitions' FROM runs)"},
	"requests":    {}, // likewise
	"removed":     {},
	"items": {
		needs: "SELECT DISTINCT run, 'it holds work items' FROM items WHERE state = 'claimed'",
		sweep: "DELETE FROM items WHERE state = 'free' AND failures = 0",
	},
	// SessionUses says which sessions and runs are needed.
	"sessions":        {},
	"session_workers": {sweep: "DELETE FROM session_workers WHERE session NOT IN (SELECT id FROM sessions)"},
	"session_events":  {sweep: "DELETE FROM session_events WHERE session NOT IN (SELECT id FROM sessions)"},
	"tasks":           {},
	// What counts in scores outlasts its run.
	"work":      {sweep: "DELETE FROM work WHERE (kind = 'ungated' OR kind = 'gated' AND outcome = 'pending') AND run NOT IN (SELECT id FROM runs)"},
	"schedules": {},
	// A backup of any age may hold one.
	"removed_schedules": {},
	// Each schedule keeps only its latest. A fire that is still queued would be launched again without its run.
	"fires": {needs: `SELECT id, 'its schedule has yet to record it' FROM runs JOIN fires
		ON outcome = 'queued' AND substr(starter, 1, length(schedule) + 10) = 'schedule/' || schedule || '/'`},
}

// Over reports whether the run is listed as ended for good, and no process owns it.
func (r *Run) Over() bool {
	return r.Status.Ended() && !r.Live()
}

// All returns every run, even those that List leaves out.
func (s *Store) All() ([]*Run, error) { return s.query("ORDER BY seq") }

// Needed returns the runs that something else in the store cannot do without, and why, by id.
func (s *Store) Needed() (map[string]string, error) {
	needed := map[string]string{}
	for _, table := range slices.Sorted(maps.Keys(upkeeps)) {
		if query := upkeeps[table].needs; query != "" {
			rows, err := selectAll(s, func(row *[2]string) []any { return []any{&row[0], &row[1]} }, query)
			if err != nil {
				return nil, err
			}
			for _, row := range rows {
				needed[row[0]] = row[1]
			}
		}
	}
	return needed, nil
}

// Abandoned reports whether a name is one that a run could have, and no process owns the folder of that name.
func (s *Store) Abandoned(id string) bool {
	bytes, err := hex.DecodeString(id)
	return err == nil && len(bytes) == idBytes && !(&Run{ID: id, store: s}).Live()
}

// EventBytes returns the size of the run's events.
func (r *Run) EventBytes() (size int64, err error) {
	err = r.store.db.QueryRow("SELECT coalesce(sum(length(events)), 0) FROM commits WHERE id >= ? AND id < ?", r.seq<<32, (r.seq+1)<<32).Scan(&size)
	return size, r.store.wrap(err)
}

// Remove takes runs that this process owns out of the database, all or none. Their folders stay.
func (s *Store) Remove(ids []string) error {
	return s.wrap(s.transact(func(tx *sql.Tx) error {
		for _, id := range ids {
			const remove = `DELETE FROM commits WHERE id >= (SELECT seq << 32 FROM runs WHERE id = :id) AND id < (SELECT (seq + 1) << 32 FROM runs WHERE id = :id);
				DELETE FROM requests WHERE run = (SELECT seq FROM runs WHERE id = :id);
				UPDATE removed SET seq = runs.seq FROM runs WHERE id = :id AND runs.seq > removed.seq;
				DELETE FROM runs WHERE id = :id`
			if _, err := tx.Exec(remove, sql.Named("id", id)); err != nil {
				return err
			}
		}
		return nil
	}))
}

// Compact deletes the rows that are of no more use. If a tenth of the database
// is then free, it gives that back to the disk; less is left to be used again.
func (s *Store) Compact(cutoff time.Time) error {
	for _, table := range slices.Sorted(maps.Keys(upkeeps)) {
		if sweep := upkeeps[table].sweep; sweep != "" {
			if _, err := s.db.Exec(sweep, sql.Named("cutoff", cutoff.UnixMilli())); err != nil {
				return s.wrap(err)
			}
		}
	}
	var worthwhile bool
	err := s.db.QueryRow("SELECT freelist_count * 10 >= page_count FROM pragma_freelist_count, pragma_page_count").Scan(&worthwhile)
	if worthwhile {
		_, err = s.db.Exec("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
	}
	return s.wrap(err)
}

// Size returns the size of the database.
func (s *Store) Size() (size int64, err error) {
	err = s.db.QueryRow("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").Scan(&size)
	return size, s.wrap(err)
}
