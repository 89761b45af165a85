package journal

import (
	"database/sql"
	"errors"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

// InUse reports whether a program keeps the database in fleet's home open for more than a moment.
// One that is missing or damaged is not in use.
func InUse(home string) bool {
	db, err := sql.Open("sqlite", address(home, "mode=rw&_pragma=busy_timeout(1000)&_pragma=locking_mode(EXCLUSIVE)"))
	if err != nil {
		return false
	}
	defer db.Close()
	_, err = db.Exec("BEGIN EXCLUSIVE; ROLLBACK")
	fault, ok := errors.AsType[*sqlite.Error](err)
	return ok && fault.Code()&0xff == codes.SQLITE_BUSY
}
