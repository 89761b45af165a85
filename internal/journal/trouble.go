package journal

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

var errAltered = errors.New("it does not match its checksum")

// checksum guards a commit's events: SQLite does not notice a change inside a value.
func checksum(events []byte) int64 { return int64(crc32.ChecksumIEEE(events)) }

// explain says what an error of SQLite's means for the user, and what can be done about it.
func explain(err error) error {
	var code int
	if fault, ok := errors.AsType[*sqlite.Error](err); ok {
		code = fault.Code() & 0xff
	}
	_, unreadable := errors.AsType[*json.SyntaxError](err)
	switch {
	case code == codes.SQLITE_FULL, code == codes.SQLITE_IOERR, code == codes.SQLITE_CANTOPEN:
		return fmt.Errorf("%w\n  its disk may be full or read-only, or closed to this process by a sandbox; what was recorded is safe, and `fleet resume` goes on once it can be written", err)
	case code == codes.SQLITE_CORRUPT, code == codes.SQLITE_NOTADB, unreadable, errors.Is(err, errAltered), errors.Is(err, errMissing):
		return fmt.Errorf("%w\n  it is damaged: restore it from a backup, or move it aside to begin a new one", err)
	}
	return err
}
