package files

import (
	"os"

	"github.com/gofrs/flock"
)

// Locked reports whether some process holds a file's lock for itself alone. To find out, it shares the lock for an instant.
func Locked(path string) bool {
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}
