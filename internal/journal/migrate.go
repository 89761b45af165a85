package journal

import (
	"database/sql"
	"embed"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/gofrs/flock"
)

// format is the user_version that this program writes.
const format = 2

// formats/N takes the database from format N-1 to N. A released one never changes.
//
//go:embed formats
var formats embed.FS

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
	if err := s.db.QueryRow("PRAGMA user_version").Scan(&version); err != nil || version == format {
		return err
	}
	if version > format {
		return fmt.Errorf("it was written by a newer fleet (format %d; this one reads up to %d)", version, format)
	}
	if _, err := s.db.Exec("PRAGMA journal_mode=WAL"); err != nil {
		return err
	}
	return s.transact(func(tx *sql.Tx) error {
		for version++; version <= format; version++ {
			files, _ := fs.Glob(formats, fmt.Sprintf("formats/%d/*.sql", version)) // the pattern is sound
			for _, file := range files {
				statements, _ := formats.ReadFile(file) // it is embedded
				if _, err := tx.Exec(string(statements)); err != nil {
					return err
				}
			}
		}
		_, err := tx.Exec(fmt.Sprint("PRAGMA user_version=", format))
		return err
	})
}
