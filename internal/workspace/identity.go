package workspace

import (
	"crypto/rand"
	"os"
	"path/filepath"

	"github.com/fleet/fleet/internal/durable"
	"github.com/fleet/fleet/internal/files"
)

const (
	// identityFile, in a repository's git folder, tells it from a clone at the same path.
	identityFile = "fleet-id"
	// expectedFile, in a restored state folder, has the identity of the repository that the state is of.
	expectedFile = "repository-id"
)

func (c Checkout) identity() string {
	if c.Root == "" {
		return ""
	}
	return readLine(filepath.Join(c.CommonDir, identityFile))
}

// Identify returns a word that the checkout's repository keeps, and no other has.
// One that is gone, or cannot be written, does not keep it, and so later counts as another.
func (c Checkout) Identify() string {
	id := c.identity()
	if id != "" {
		return id
	}
	if id = rand.Text(); c.Root != "" {
		_ = durable.WriteFile(filepath.Join(c.CommonDir, identityFile), []byte(id+"\n"))
	}
	return id
}

// Expect notes in a restored state folder which repository it is of, by the word from Identify.
// A note that is there stays, since the state has not been used since.
func Expect(stateDir, id string) error {
	file := filepath.Join(stateDir, expectedFile)
	if id == "" || files.Exists(file) {
		return nil
	}
	return durable.WriteFile(file, []byte(id))
}

// Adopt takes the repository that is there now for the expected one. If it is another, forget must succeed first.
func (w *Workspace) Adopt(forget func() error) error {
	file := filepath.Join(w.stateDir, expectedFile)
	id := readLine(file)
	if id == "" {
		return nil
	} else if id != Find(w.dir).identity() {
		if err := forget(); err != nil {
			return err
		}
	}
	return os.Remove(file)
}
