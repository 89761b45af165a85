package team

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/fleet/fleet/internal/durable"
)

// A Store holds one project's pin, a bare repository, and a folder for each
// commit that was synced. Those folders never change, so reading takes no lock.
type Store struct {
	Spec
	dir     string
	env     []string
	timeout time.Duration // of each run of git, and of the wait for the lock
}

// A Pin records what was trusted, and how the last sync went.
type Pin struct {
	URL     string    `json:"url"`
	Ref     string    `json:"ref"`
	Root    string    `json:"root"` // the first commit, by first parents
	Commit  string    `json:"commit"`
	Synced  time.Time `json:"synced,omitzero"`
	Failure string    `json:"failure,omitempty"` // why the last sync left Commit as it was
}

// Open returns a project's store under fleet's home. It touches nothing. Env is for git.
func Open(home, projectID string, spec Spec, env []string) *Store {
	return &Store{spec, storeDir(home, projectID), env, 2 * time.Minute}
}

func storeDir(home, projectID string) string { return filepath.Join(home, "teams", projectID) }

const pinFile = "pin.json"

// Revoke withdraws a project's trust in its team, and reports whether there was any.
func Revoke(home, projectID string) (bool, error) {
	err := os.Remove(filepath.Join(storeDir(home, projectID), pinFile))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

// An UntrustedError says that the team's repository needs the user's trust.
type UntrustedError struct {
	Reason    string
	Known     bool // something was trusted before, and it has changed
	Rewritten bool // the change is to its history, so the last trusted copy still serves
}

func (e *UntrustedError) Error() string {
	if e.Rewritten {
		return e.Reason + "; read `fleet team diff`, and to trust it run `fleet team sync --trust-team`"
	}
	return e.Reason + "; its definitions can run commands as you; to trust it, pass --trust-team"
}

// Pin returns the pin, or an *UntrustedError if there is none for the spec. A damaged one trusts nothing.
func (s *Store) Pin() (pin Pin, err error) {
	text, err := os.ReadFile(filepath.Join(s.dir, pinFile))
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return Pin{}, err
	case err != nil || json.Unmarshal(text, &pin) != nil || pin.Commit == "":
		return Pin{}, &UntrustedError{Reason: fmt.Sprintf("the team's repository %s (%s) is not yet trusted for this project", s.URL, s.Ref)}
	case pin.URL != s.URL || pin.Ref != s.Ref:
		return Pin{}, &UntrustedError{Known: true, Reason: fmt.Sprintf("the team's repository has changed from %s (%s) to %s (%s), which is not trusted", pin.URL, pin.Ref, s.URL, s.Ref)}
	}
	return pin, nil
}

func (s *Store) save(pin Pin) error {
	text, err := json.MarshalIndent(pin, "", "  ")
	if err != nil {
		return err
	}
	return durable.WriteFile(filepath.Join(s.dir, pinFile), text)
}

// Dir returns the folder in which a commit is laid out once it has been synced.
func (s *Store) Dir(commit string) string { return filepath.Join(s.dir, "commits", commit) }

// lock keeps the store to this process until unlock is called.
func (s *Store) lock(ctx context.Context) (unlock func(), err error) {
	if err := os.MkdirAll(s.Dir(""), 0o700); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	lock := flock.New(filepath.Join(s.dir, "lock"))
	if _, err = lock.TryLockContext(ctx, 20*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("another fleet has been syncing the team's repository for %v", s.timeout)
	}
	return func() { _ = lock.Close() }, err
}
