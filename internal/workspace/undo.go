package workspace

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleet/fleet/internal/git"
)

const undoRecord = "undo"

// A turnabout is the latest undo or redo. It is on disk before any file changes.
type turnabout struct {
	Span // from the workspace as it was to what it is to become
	Redo bool
	Done bool
}

// undone reports whether some or all of the changes are out of the workspace.
func (t turnabout) undone() bool { return t.From != "" && (!t.Redo || !t.Done) }

// A ConflictError names the paths that stand in the way of an Undo or a Redo. Nothing was changed.
type ConflictError struct{ Paths []string }

func (e ConflictError) Error() string { return "conflicts in " + strings.Join(e.Paths, ", ") }

// The errors of an Undo or a Redo that has nothing to do.
var (
	ErrUndone    = errors.New("its changes have been undone already")
	ErrNotUndone = errors.New("its changes have not been undone")
)

// Undone reports whether an Undo has begun that no Redo has wholly taken back.
func (w *Workspace) Undone() bool {
	var last turnabout
	return (&store{home: w.home()}).load(undoRecord, &last) == nil && last.undone()
}

// Undo takes changes out of the workspace and keeps all other edits. It returns
// the paths that it changed. If it is killed, Undo finishes it and Redo takes it back.
func (w *Workspace) Undo(ctx context.Context, c Changes) (paths []string, err error) {
	return w.turnAbout(ctx, false, func(s *store, last turnabout) ([]Span, error) {
		if last.undone() {
			return nil, ErrUndone
		}
		spans, err := s.spansOf(ctx, c)
		for i := range spans {
			spans[i] = spans[i].reverse()
		}
		slices.Reverse(spans)
		return spans, err
	})
}

// Redo undoes the last Undo, in the same way.
func (w *Workspace) Redo(ctx context.Context) (paths []string, err error) {
	return w.turnAbout(ctx, true, func(_ *store, last turnabout) ([]Span, error) {
		if !last.undone() {
			return nil, ErrNotUndone
		}
		return []Span{last.reverse()}, nil
	})
}

// turnAbout replays the spans that plan gives onto the workspace, unless an earlier try was cut short.
func (w *Workspace) turnAbout(ctx context.Context, redo bool, plan func(*store, turnabout) ([]Span, error)) (paths []string, err error) {
	err = w.use(ctx, "change", func(s *store) error {
		var last turnabout
		var spans []Span
		err := unlessAbsent(s.load(undoRecord, &last))
		unfinished := last.From != "" && !last.Done
		switch {
		case err != nil:
		case !unfinished:
			spans, err = plan(s, last)
		case last.Redo != redo:
			last.Span = last.reverse()
			fallthrough
		default:
			spans, err = s.remaining(ctx, last.Span)
		}
		if err != nil {
			return err
		}
		move, err := s.merge(ctx, spans)
		if err != nil || move.From == move.To && !unfinished && !redo {
			return err
		}
		target, changed, err := s.clearance(ctx, move)
		if err != nil {
			return err
		}
		if last.Redo, last.Done = redo, false; !unfinished {
			last.Span = move
		}
		if err := s.keepAll(ctx, move.From, move.To); err != nil {
			return err
		}
		if err := s.save(undoRecord, last); err != nil {
			return err
		}
		if err := s.rewrite(context.WithoutCancel(ctx), target, changed); err != nil {
			return err
		}
		paths, last.Done = changed, true
		return s.save(undoRecord, last)
	})
	return paths, err
}

// remaining returns the part of a span that has yet to reach the disk.
func (s *store) remaining(ctx context.Context, span Span) ([]Span, error) {
	deltas, err := s.deltas(ctx, span)
	if err != nil {
		return nil, err
	}
	var names []string
	var done []entry
	disk := newDisk(s.Repo.Root)
	for _, d := range deltas {
		names = append(names, d.to.name)
		info, _ := disk.lstat(d.to.name) // whatever cannot be read is still to do
		if same, _ := disk.holds(d.to); same || d.to.mode == git.ModeNone && gitMode(info) == "" {
			done = append(done, d.to)
		}
	}
	span.From, err = s.amend(ctx, span.From, done)
	return []Span{span}, errors.Join(err, s.dropDrafts(names))
}

// merge returns the workspace as it is, and as it would be after the spans.
func (s *store) merge(ctx context.Context, spans []Span) (move Span, err error) {
	if move.From, err = s.present(ctx, spans); err != nil {
		return move, err
	}
	move.To = move.From
	var conflicts []string
	for _, span := range spans {
		var more []string
		if move.To, more, err = s.replay(ctx, span, move.To); err != nil {
			return move, err
		}
		conflicts = append(conflicts, more...)
	}
	return move, conflictOf(conflicts)
}

func conflictOf(paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	return ConflictError{slices.Compact(slices.Sorted(slices.Values(paths)))}
}

// present returns a snapshot that has the files of the spans even if git now ignores them.
func (s *store) present(ctx context.Context, spans []Span) (string, error) {
	now, err := s.scan(ctx)
	if err != nil {
		return "", err
	}
	names, disk := map[string]bool{}, newDisk(s.Repo.Root)
	for _, span := range spans {
		deltas, err := s.deltas(ctx, span)
		if err != nil {
			return "", err
		}
		for _, d := range deltas {
			if ok, err := disk.recordable(d.to.name); err != nil {
				return "", err
			} else if ok {
				names[d.to.name] = true
			}
		}
	}
	index, err := s.indexOf(ctx, now.tree)
	if index.Dir = s.Repo.Root; err == nil {
		err = update(ctx, index, nil, sortedKeys(names))
	}
	if err != nil {
		return "", err
	}
	return index.Line(ctx, "write-tree")
}

// clearance returns the entries that a move writes and all the names that it
// changes. What stands in their way and is in no snapshot is a conflict.
func (s *store) clearance(ctx context.Context, move Span) (target baseline, changed []string, err error) {
	deltas, err := s.deltas(ctx, move)
	if err != nil {
		return nil, nil, err
	}
	inTheWay, disk := map[string]bool{}, newDisk(s.Repo.Root)
	for _, d := range deltas {
		if changed = append(changed, d.to.name); d.to.mode == git.ModeNone {
			continue
		}
		target = append(target, d.to)
		info, err := disk.lstat(d.to.name)
		if err := errors.Join(err, disk.obstacles(d.to.name, inTheWay)); err != nil {
			return nil, nil, err
		}
		if info != nil && !info.IsDir() {
			inTheWay[d.to.name] = true
		}
	}
	for _, d := range deltas {
		if d.from.mode != git.ModeNone {
			delete(inTheWay, d.from.name)
		}
	}
	return target, changed, conflictOf(sortedKeys(inTheWay))
}

// rewrite changes each name in one step, then removes the folders that are left empty.
func (s *store) rewrite(ctx context.Context, target baseline, changed []string) error {
	if err := s.putBack(ctx, target, changed, s.file("moved-aside")); err != nil {
		return err
	}
	disk := newDisk(s.Repo.Root)
	for _, name := range changed {
		for folder := path.Dir(name); folder != "." && folder+"/" != s.Prefix; folder = path.Dir(folder) {
			if info, _ := disk.lstat(folder); info == nil || !info.IsDir() || os.Remove(filepath.Join(s.Repo.Root, folder)) != nil {
				break
			}
		}
	}
	return nil
}
