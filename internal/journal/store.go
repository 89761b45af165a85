// Package journal keeps runs in one SQLite database under fleet's home, with a
// folder for each run's lock, logs and large values.
package journal

import (
	"database/sql"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	_ "modernc.org/sqlite" // the driver
)

// migrations[i] takes the database from user_version i to i+1.
var migrations = []string{`
CREATE TABLE runs (
	seq      INTEGER PRIMARY KEY,
	id       TEXT NOT NULL UNIQUE,
	project  TEXT NOT NULL,
	header   TEXT NOT NULL,
	status   TEXT NOT NULL,
	summary  TEXT NOT NULL
);
CREATE INDEX runs_by_project ON runs (project, seq);
-- A row holds the events of one commit. Its id is runs.seq << 32 | its number in the run.
CREATE TABLE commits (id INTEGER PRIMARY KEY, events BLOB NOT NULL);
CREATE TABLE definitions (hash TEXT PRIMARY KEY, files BLOB NOT NULL);
CREATE TABLE requests (id INTEGER PRIMARY KEY AUTOINCREMENT, run INTEGER NOT NULL, event BLOB NOT NULL);
-- Run and step hold an item, or last did. Place and data are its order and content while they do.
CREATE TABLE items (
	project  TEXT NOT NULL,
	source   TEXT NOT NULL,
	key      TEXT NOT NULL,
	state    TEXT NOT NULL,
	failures INTEGER NOT NULL DEFAULT 0,
	run      TEXT NOT NULL,
	step     TEXT NOT NULL,
	place    INTEGER NOT NULL,
	data     BLOB,
	UNIQUE (project, source, key)
);
CREATE INDEX claims ON items (run, step, key) WHERE state = 'claimed';
`}

// ignored keeps runs out of commits and snapshots when fleet's home lies in a checkout.
const ignored = "/.gitignore\n/fleet.db*\n/runs/\n/checkouts/\n"

// A Store is the database. Any number of processes may have it open.
type Store struct {
	home, path string
	db         *sql.DB
}

// Open opens the store in fleet's home, creating both if need be.
func Open(home string) (*Store, error) {
	s := &Store{home: home, path: filepath.Join(home, "fleet.db")}
	if err := os.MkdirAll(home, 0o700); err != nil {
		return nil, err
	}
	dsn := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(s.path), RawQuery: "_pragma=busy_timeout(60000)&_pragma=synchronous(FULL)&_txlock=immediate"}
	db, err := sql.Open("sqlite", dsn.String())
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

// Close closes the database.
func (s *Store) Close() error { return s.wrap(s.db.Close()) }

// migrate works under a lock, since SQLite does not wait its turn to switch to WAL.
func (s *Store) migrate() error {
	lock := flock.New(s.path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	// SQLite gives its other files the database's mode. Closing a descriptor of
	// a database that is open would drop its locks, so only a new one is touched.
	createOnce(s.path, "")
	createOnce(filepath.Join(s.home, ".gitignore"), ignored)
	var version int
	if err := s.db.QueryRow("PRAGMA user_version").Scan(&version); err != nil || version == len(migrations) {
		return err
	}
	if version > len(migrations) {
		return fmt.Errorf("it was written by a newer fleet (format %d; this one reads up to %d)", version, len(migrations))
	}
	if _, err := s.db.Exec("PRAGMA journal_mode=WAL"); err != nil {
		return err
	}
	return s.transact(func(tx *sql.Tx) error {
		for _, statements := range migrations[version:] {
			if _, err := tx.Exec(statements); err != nil {
				return err
			}
		}
		_, err := tx.Exec(fmt.Sprint("PRAGMA user_version=", len(migrations)))
		return err
	})
}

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
	return fmt.Errorf("the journal %s: %w", s.path, err)
}
