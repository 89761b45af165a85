package journal

import (
	"database/sql"

	"github.com/fleet/fleet/engine/value"
)

// The states of an Item.
const (
	Claimed = "claimed"
	Done    = "done"
	Free    = "free"
)

// An Item is what is known of a work item that is claimed, is done, or has failed.
type Item struct {
	Source   string `json:"source"`
	Key      string `json:"key"`
	State    string `json:"state"`
	Failures int    `json:"failures"`
	Run      string `json:"run"` // that holds it, or last did
	Step     string `json:"-"`   // of that run
}

// An Offer is an item that a source lists.
type Offer struct {
	Key  string
	Data value.Value
}

// A Claim asks for the first Limit offers that are free and have failed fewer than MaxFailures times.
type Claim struct {
	Project, Source, Step string
	Offers                []Offer
	Limit, MaxFailures    int
}

// Claim gives a step of the run the offers that it may have, all at once.
func (r *Run) Claim(c Claim) error {
	return r.store.wrap(r.store.transact(func(tx *sql.Tx) error {
		take, err := tx.Prepare(`INSERT INTO items (project, source, key, state, run, step, place, data) VALUES (?, ?, ?, 'claimed', ?, ?, ?, ?)
			ON CONFLICT DO UPDATE SET (state, run, step, place, data) = ('claimed', excluded.run, excluded.step, excluded.place, excluded.data)
			WHERE state = 'free' AND failures < ?`)
		if err != nil {
			return err
		}
		defer take.Close()
		for place, taken := 0, 0; place < len(c.Offers) && taken < c.Limit; place++ {
			result, err := take.Exec(c.Project, c.Source, c.Offers[place].Key, r.ID, c.Step, place, []byte(c.Offers[place].Data), c.MaxFailures)
			if err != nil {
				return err
			}
			rows, _ := result.RowsAffected() // this driver always knows
			taken += int(rows)
		}
		return nil
	}))
}

// Claimed returns the items that a step of the run holds, in the order offered.
func (r *Run) Claimed(step string) ([]value.Value, error) {
	return selectAll(r.store, func(data *value.Value) []any { return []any{(*[]byte)(data)} },
		"SELECT data FROM items WHERE state = 'claimed' AND run = ? AND step = ? ORDER BY place", r.ID, step)
}

// Holdings returns all the items that the run holds.
func (r *Run) Holdings() ([]Item, error) { return r.store.items("state = 'claimed' AND run = ?", r.ID) }

// Settle ends the run's claims, giving each item its State and Failures. Settling twice does nothing more.
func (r *Run) Settle(items []Item) error {
	return r.store.wrap(r.store.transact(func(tx *sql.Tx) error {
		settle, err := tx.Prepare("UPDATE items SET state = ?, failures = ?, data = NULL WHERE state = 'claimed' AND run = ? AND step = ? AND key = ?")
		if err != nil {
			return err
		}
		defer settle.Close()
		for _, item := range items {
			if _, err := settle.Exec(item.State, item.Failures, r.ID, item.Step, item.Key); err != nil {
				return err
			}
		}
		return nil
	}))
}

// Holders returns the ids of the runs that hold items of a project.
func (s *Store) Holders(project string) ([]string, error) {
	return selectAll(s, func(id *string) []any { return []any{id} },
		"SELECT DISTINCT run FROM items INDEXED BY claims WHERE state = 'claimed' AND project = ?", project)
}

// Items returns a project's items, less those that are free and have never failed.
func (s *Store) Items(project string) ([]Item, error) {
	return s.items("project = ? AND (state != 'free' OR failures > 0)", project)
}

// Forget makes items as new, unless they are claimed.
func (s *Store) Forget(project string, items []Item) error {
	return s.wrap(s.transact(func(tx *sql.Tx) error {
		for _, item := range items {
			if _, err := tx.Exec("DELETE FROM items WHERE project = ? AND source = ? AND key = ? AND state != 'claimed'", project, item.Source, item.Key); err != nil {
				return err
			}
		}
		return nil
	}))
}

func (s *Store) items(condition string, args ...any) ([]Item, error) {
	return selectAll(s, func(i *Item) []any { return []any{&i.Source, &i.Key, &i.State, &i.Failures, &i.Run, &i.Step} },
		"SELECT source, key, state, failures, run, step FROM items WHERE "+condition+" ORDER BY source, length(key), key", args...)
}

// selectAll scans each row of a query into the columns of a T.
func selectAll[T any](s *Store, columns func(*T) []any, query string, args ...any) ([]T, error) {
	list, err := scanAll(s.db, columns, query, args...)
	return list, s.wrap(err)
}

// A querier is the database or a transaction.
type querier interface {
	Query(query string, args ...any) (*sql.Rows, error)
}

func scanAll[T any](from querier, columns func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := from.Query(query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	list := []T{}
	for rows.Next() {
		var row T
		if err := rows.Scan(columns(&row)...); err != nil {
			return nil, err
		}
		list = append(list, row)
	}
	return list, rows.Err()
}
