// Package journal keeps runs in one SQLite database under fleet's home, with a
// folder for each run's lock, logs and large values.
package journal

import (
	"database/sql"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	_ "modernc.org/sqlite" // the driver
)

const databaseName = "fleet.db"

// ignored keeps runs out of commits and snapshots when fleet's home lies in a checkout.
const ignored = "/.gitignore\n/fleet.db*\n/runs/\n/checkouts/\n/log.jsonl\n/log.lock\n"

// A Store is the database. Any number of processes may have it open.
type Store struct {
	home, path string
	db         *sql.DB
}

// Open opens the store in fleet's home, creating both if need be.
func Open(home string) (*Store, error) {
	s := &Store{home: home, path: filepath.Join(home, databaseName)}
	if err := os.MkdirAll(home, 0o700); err != nil {
		return nil, err
	}
	db, err := sql.Open("sqlite", address(home, "_pragma=busy_timeout(60000)&_pragma=synchronous(FULL)&_txlock=immediate"))
	if err != nil {
		return nil, s.wrap(err)
	}
	db.SetMaxOpenConns(1)
	s.db = db
	if err := s.migrate(); err != nil {
		_ = db.Close()
		return nil, s.wrap(err)
	}
	return s, nil
}

func address(home, options string) string {
	return (&url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(filepath.Join(home, databaseName)), RawQuery: options}).String()
}

// Close closes the database.
func (s *Store) Close() error { return s.wrap(s.db.Close()) }

// createOnce leaves a file that exists alone.
func createOnce(path, text string) {
	if f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_, _ = f.WriteString(text)
		_ = f.Close()
	}
}

func (s *Store) transact(work func(*sql.Tx) error) error {
	tx, err := s.db.Begin()
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		_ = tx.Rollback()
		return err
	}
	return tx.Commit()
}

func (s *Store) wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the journal %s: %w", s.path, explain(err))
}
