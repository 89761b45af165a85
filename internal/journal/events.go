package journal

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"

	fastjson "github.com/segmentio/encoding/json"

	"github.com/fleet/fleet/engine/machine"
)

const insertCommit = "INSERT INTO commits (id, events, sum) VALUES (?, ?, ?)"

// Commit appends events as one row, with one fsync. The owner must first have read all earlier ones.
func (r *Run) Commit(events []machine.Event) error {
	encoded, err := json.Marshal(events)
	if err != nil {
		return err
	}
	summary := r.Summary
	for _, e := range events {
		if e.Result != nil {
			summary.Usage.Add(e.Result.Usage)
		}
	}
	switch {
	case r.seq == 0:
		err = r.create(encoded)
	case summary.Usage != r.Usage, len(r.alongside) > 0:
		err = r.appendWith(encoded, summary)
	default:
		err = r.append(encoded)
	}
	if err == nil {
		r.Summary, r.alongside = summary, nil
		r.commits++
	}
	return r.store.wrap(err)
}

func (r *Run) append(events []byte) (err error) {
	if r.insert == nil {
		if r.insert, err = r.store.db.Prepare(insertCommit); err != nil {
			return err
		}
	}
	_, err = r.insert.Exec(r.seq<<32|r.commits, events, checksum(events))
	return err
}

// appendWith keeps the summary in step, so that listings show what a live or killed run has spent.
func (r *Run) appendWith(events []byte, summary Summary) error {
	return r.store.transact(func(tx *sql.Tx) error {
		if _, err := tx.Exec(insertCommit, r.seq<<32|r.commits, events, checksum(events)); err != nil {
			return err
		}
		if _, err := tx.Exec("UPDATE runs SET summary = ? WHERE seq = ?", jsonColumn{summary}, r.seq); err != nil {
			return err
		}
		return r.writeAlongside(tx)
	})
}

func (r *Run) create(events []byte) error {
	var seq int64
	err := r.store.transact(func(tx *sql.Tx) error {
		if _, err := tx.Exec("INSERT OR IGNORE INTO definitions VALUES (?, ?)", r.Definitions, r.files); err != nil {
			return err
		}
		const insert = `INSERT INTO runs (seq, id, project, starter, header, status, summary)
			VALUES (1 + max((SELECT seq FROM removed), (SELECT coalesce(max(seq), 0) FROM runs)), ?, ?, ?, ?, ?, '{}') RETURNING seq`
		if err := tx.QueryRow(insert, r.ID, r.Workspace, r.Starter, jsonColumn{r.Header}, string(machine.Running)).Scan(&seq); err != nil {
			return err
		}
		if _, err := tx.Exec(insertCommit, seq<<32, events, checksum(events)); err != nil {
			return err
		}
		return r.writeAlongside(tx)
	})
	if err == nil {
		r.seq, r.files = seq, nil
		r.ring()
	}
	return err
}

// Read passes each event that it has not passed before to apply, which must not use the store.
func (r *Run) Read(apply func(machine.Event) error) error {
	rows, err := r.store.db.Query("SELECT id, events, sum FROM commits WHERE id >= ? AND id < ? ORDER BY id", r.seq<<32|r.commits, (r.seq+1)<<32)
	if err != nil {
		return r.store.wrap(err)
	}
	defer rows.Close()
	var events []machine.Event
	for ; rows.Next(); r.commits++ {
		events, err = r.readCommit(rows, events)
		for i := 0; i < len(events) && err == nil; i++ {
			err = apply(events[i])
		}
		if err != nil {
			return r.damaged(err)
		}
	}
	if rows.Err() == nil && r.seq != 0 && r.commits == 0 {
		return r.damaged(errMissing)
	}
	return r.store.wrap(rows.Err())
}

var errMissing = errors.New("it is missing")

func (r *Run) damaged(cause error) error {
	return r.store.wrap(fmt.Errorf("run %s is damaged at commit %d: %w", r.ID, r.commits, cause))
}

// readCommit reuses the room of the events before. Decoding is most of a resume,
// and this decoder takes a fraction of the standard one's time.
func (r *Run) readCommit(rows *sql.Rows, events []machine.Event) ([]machine.Event, error) {
	var id int64
	var encoded sql.RawBytes
	var sum sql.NullInt64
	if err := rows.Scan(&id, &encoded, &sum); err != nil {
		return nil, err
	}
	if id != r.seq<<32|r.commits {
		return nil, errMissing
	} else if sum.Valid && sum.Int64 != checksum(encoded) {
		return nil, errAltered
	}
	clear(events)
	err := fastjson.Unmarshal(encoded, &events)
	return events, err
}
