// Package backup copies fleet's home to a folder, and puts such a copy back.
package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/fleet/fleet/internal/durable"
	"github.com/fleet/fleet/internal/files"
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/redact"
)

// A Home is where fleet's files are.
type Home struct {
	Dir string
	// Config and Log are its config.json and log.jsonl, which settings may put elsewhere.
	Config, Log string
	// OpenClaw is the gateway's own folder, which is only ever read.
	OpenClaw string
	Redactor *redact.Redactor
}

// The names at the top of a backup.
const (
	configName   = "config.json"
	logName      = "log.jsonl"
	databaseName = "fleet.db"
	gatewayName  = "openclaw"
	gitName      = "git"
)

var (
	ownFolders     = []string{"workflows", "roles", "skills", "crews", "gates", "intake", "adapters", "trust"}
	journalFolders = []string{"runs", "sessions"}
)

// A Report says what a backup or a restore did.
type Report struct {
	Path  string   `json:"path"` // the backup
	Parts []string `json:"parts"`
	// Withheld are the secrets that a backup left out, or that are still missing after a restore.
	Withheld []string `json:"withheld"`
	Replaced string   `json:"replaced,omitempty"` // the folder that keeps what a restore replaced
	Notes    []string `json:"notes"`
	// Faults say what could not be carried from a repository, or put back in one. All else was done.
	Faults []string `json:"faults"`
}

func newReport(backup string) Report {
	return Report{Path: backup, Withheld: []string{}, Notes: []string{}, Faults: []string{}}
}

func (r *Report) notef(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// fault does nothing without an error.
func (r *Report) fault(what string, err error) {
	if err != nil {
		r.Faults = append(r.Faults, fmt.Sprintf("%s: %v", what, err))
	}
}

func (h Home) backups() string { return filepath.Join(h.Dir, "backups") }

func stamp() string { return time.Now().UTC().Format("20060102-150405.000") }

// Find returns the backup at a path, or else the newest in that folder, by default the home's backups.
func (h Home) Find(path string) (backup string, made time.Time, err error) {
	path = cmp.Or(path, h.backups())
	candidates := []string{path}
	entries, _ := os.ReadDir(path) // there may be none
	for _, e := range slices.Backward(entries) {
		if e.IsDir() && e.Name()[0] != '.' {
			candidates = append(candidates, filepath.Join(path, e.Name()))
		}
	}
	for _, backup := range candidates {
		if m, err := readManifest(backup); !errors.Is(err, fs.ErrNotExist) { // a damaged one is not passed over
			return backup, m.Made, err
		}
	}
	return "", made, fmt.Errorf("there is no backup in %s", path)
}

// Backup makes a new folder under parent, by default the home's backups. It appears whole or not at all.
func (h Home) Backup(ctx context.Context, store *journal.Store, parent string) (Report, error) {
	parent = cmp.Or(parent, h.backups())
	r := newReport(filepath.Join(parent, stamp()))
	cover, err := privateFolder(parent, ".draft-")
	if err != nil {
		return r, err
	}
	defer os.RemoveAll(cover)
	// In a checkout, no commit or snapshot may take the draft, even if a kill leaves it there.
	draft := filepath.Join(files.Physical(cover), "backup")
	if err := cmp.Or(checkPrivate(cover), hideFromGit(cover), os.Mkdir(draft, 0o700)); err != nil {
		return r, err
	}
	m := manifest{Format: format, Made: time.Now().UTC()}
	err = store.CopyTo(draft, func() (err error) {
		for _, name := range slices.Concat(ownFolders, journalFolders) {
			err = errors.Join(err, copyTree(ctx, filepath.Join(h.Dir, name), draft, name))
		}
		return errors.Join(err, copyTree(ctx, h.Log, draft, logName))
	})
	if err != nil {
		return r, err
	}
	if err := m.carry(ctx, store, draft, &r); err != nil {
		return r, err
	}
	if m.Withheld, err = h.copyWithoutSecrets(h.Config, filepath.Join(draft, configName)); err != nil {
		return r, err
	}
	r.Withheld = append(r.Withheld, m.Withheld...)
	for _, name := range []string{"openclaw.json", "cron/jobs.json"} {
		if _, err := h.copyWithoutSecrets(filepath.Join(h.OpenClaw, name), filepath.Join(draft, gatewayName, name)); err != nil {
			r.notef("left out: %v", err)
		}
	}
	if err := m.seal(draft); err != nil {
		return r, err
	}
	r.Parts = m.parts()
	r.notef("it has the journal exactly, with any secret that was a param or a result; keep it as private as %s", h.Dir)
	return r, os.Rename(draft, r.Path)
}

func (h Home) copyWithoutSecrets(from, to string) (withheld []string, err error) {
	text, err := os.ReadFile(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if text, withheld, err = h.withhold(text); err != nil {
		return nil, fmt.Errorf("the secrets in %s cannot be told from the rest, as it is not JSON", from)
	}
	return withheld, durable.WriteFile(to, text)
}

// privateFolder makes a folder with a new name.
func privateFolder(parent, prefix string) (dir string, err error) {
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return "", err
	}
	return os.MkdirTemp(parent, prefix)
}

// checkPrivate refuses a new folder on a file system that does not keep its mode, such as FAT.
func checkPrivate(dir string) error {
	info, err := os.Stat(dir)
	if err != nil || runtime.GOOS == "windows" || info.Mode()&0o077 == 0 { // Windows has no modes
		return err
	}
	return fmt.Errorf("%s cannot keep a folder from other users, and a backup has the journal's secrets; make it elsewhere, and put an encrypted archive of it there", filepath.Dir(dir))
}

// hideFromGit is for a folder that lies in a checkout.
func hideFromGit(dir string) error {
	return os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o600)
}
