package backup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"github.com/fleet/fleet/internal/durable"
	"github.com/fleet/fleet/internal/files"
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/schedule"
	"github.com/fleet/fleet/internal/workspace"
)

// Restore puts a backup in place, once all of it has been checked. What it replaces is kept in the home.
func (h Home) Restore(ctx context.Context, backup string) (Report, error) {
	r := newReport(backup)
	m, err := readManifest(backup)
	if err != nil {
		return r, err
	}
	staged, err := privateFolder(h.Dir, ".restoring-")
	if err != nil {
		return r, err
	}
	defer os.RemoveAll(staged)
	if err := errors.Join(hideFromGit(staged), m.unpack(backup, staged)); err != nil {
		return r, err
	}
	store, err := journal.Open(staged) // which refuses a newer fleet's
	if err == nil {
		// A run may have gone on since, and waking it would repeat that.
		err = errors.Join(store.LeaveOpenRuns("restored from a backup, and left for fleet resume"), m.markRestored(store), h.settleSchedules(store, &r), store.Close())
	}
	if err != nil {
		return r, err
	}
	opening := flock.New(filepath.Join(h.Dir, databaseName+".lock")) // nobody opens the database meanwhile
	if err := opening.Lock(); err != nil {
		return r, err
	}
	defer opening.Close()
	if err := h.checkIdle(); err != nil {
		return r, err
	}
	if slices.Contains(m.parts(), gatewayName) {
		r.notef("OpenClaw's own files are not put back; they are in %s, without their secrets", filepath.Join(backup, gatewayName))
	}
	for n, repository := range m.Repositories { // first, so that no run is seen without its snapshots
		repository.putBack(ctx, h.Dir, staged, n, &r)
	}
	if err := ctx.Err(); err != nil {
		return r, err
	}
	r.Parts = slices.DeleteFunc(m.parts(), func(name string) bool { return name == gatewayName || name == gitName })
	kept, err := privateFolder(filepath.Join(h.Dir, "replaced"), stamp()+"-")
	if err == nil {
		err = h.swap(staged, kept, r.Parts)
	}
	if err == nil {
		err = h.rewrite(staged, kept, m.Withheld, &r)
	}
	if os.Remove(kept) != nil { // it is not empty
		r.Replaced, err = kept, errors.Join(err, hideFromGit(kept))
	}
	return r, err
}

// markRestored has each run that can go on look first whether its checkout is the same one, and still has its changes.
func (m *manifest) markRestored(store *journal.Store) error {
	all, err := store.All()
	for _, run := range all {
		if !run.Over() {
			err = errors.Join(err, workspace.MarkRestored(run.Dir()), workspace.Expect(run.Dir(), m.Identities[run.Workspace]))
		}
	}
	return err
}

// checkIdle goes by locks alone, since the database may be damaged.
func (h Home) checkIdle() error {
	if schedule.DaemonRunning(h.Dir) {
		return errors.New("fleet serve is running; stop it first")
	}
	for _, folder := range journalFolders {
		names, _ := fs.Glob(os.DirFS(h.Dir), folder+"/*/lock") // the pattern is sound
		for _, name := range names {
			if files.Locked(filepath.Join(h.Dir, name)) {
				return fmt.Errorf("the %s %s is live; let it end, or stop it, first", folder[:len(folder)-1], path.Base(path.Dir(name)))
			}
		}
	}
	if journal.InUse(h.Dir) {
		return fmt.Errorf("another program, such as fleet watch, has %s open; stop it first", filepath.Join(h.Dir, databaseName))
	}
	return nil
}

// swap moves the old journal and folders out and the new ones in, or on an error moves them all back.
func (h Home) swap(staged, kept string, parts []string) error {
	parts = slices.DeleteFunc(slices.Clone(parts), func(name string) bool { return name == configName || name == logName })
	var moves [][2]string
	for _, name := range slices.Concat([]string{databaseName, databaseName + "-wal", databaseName + "-shm"}, journalFolders, parts) {
		move := [2]string{filepath.Join(h.Dir, name), filepath.Join(kept, name)}
		if _, err := os.Lstat(move[0]); err == nil && !slices.Contains(moves, move) {
			moves = append(moves, move)
		}
	}
	for _, name := range parts {
		moves = append(moves, [2]string{filepath.Join(staged, name), filepath.Join(h.Dir, name)})
	}
	for i, move := range moves {
		if err := os.Rename(move[0], move[1]); err != nil {
			for _, done := range slices.Backward(moves[:i]) {
				err = errors.Join(err, os.Rename(done[1], done[0]))
			}
			return err
		}
	}
	return nil
}

// rewrite replaces the settings and the log where they are, so that a link to either stays a link.
func (h Home) rewrite(staged, kept string, withheld []string, r *Report) error {
	for name, place := range map[string]string{configName: h.Config, logName: h.Log} {
		if !slices.Contains(r.Parts, name) {
			continue
		}
		current, err := os.ReadFile(place)
		if err == nil {
			err = durable.WriteFile(filepath.Join(kept, name), current)
			place, _ = filepath.EvalSymlinks(place) // it has just been read
		}
		text, unread := os.ReadFile(filepath.Join(staged, name))
		if err = errors.Join(unlessGone(err), unread); err == nil && name == configName {
			text, withheld, err = h.refill(text, current, withheld)
			r.Withheld = append(r.Withheld, withheld...)
		}
		if err == nil {
			err = durable.WriteFile(place, text)
		}
		if err != nil {
			return fmt.Errorf("the journal and definitions were restored, but not %s: %w", name, err)
		}
	}
	return nil
}
