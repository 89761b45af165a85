package workspace

import (
	"context"
	"os"

	"github.com/fleet/fleet/internal/files"
)

// restoredRecord says that the state came from a backup, and has yet to be compared with the files.
const restoredRecord = "restored"

// MarkRestored makes a Workspace Restored, if its state folder was ever used.
func MarkRestored(stateDir string) error {
	s := &store{home: New("", stateDir, "").home()}
	if !files.Exists(s.home) {
		return nil
	}
	return s.write(restoredRecord, nil)
}

// Restored reports whether the folder may not be the one that the snapshots were taken of, until Reconcile has looked.
func (w *Workspace) Restored() bool {
	return files.Exists((&store{home: w.home()}).file(restoredRecord))
}

// Reconcile counts changes as undone if the folder lacks any of them, so that Redo lays them back. Edited names
// the files of which that cannot be told, since other edits are on or next to the same lines.
func (w *Workspace) Reconcile(ctx context.Context, c Changes) (edited []string, err error) {
	var whole Span
	if len(c.Spans) > 0 {
		if whole, _, err = w.Compose(ctx, c); err != nil {
			return nil, err
		}
	}
	err = w.use(ctx, "compare snapshots of", func(s *store) error {
		var lacks bool
		if whole.From != whole.To {
			if lacks, edited, err = s.lacks(ctx, whole); err != nil {
				return err
			}
		}
		if lacks {
			if err := s.keepAll(ctx, whole.From, whole.To); err != nil {
				return err
			}
			if err := s.save(undoRecord, turnabout{Span: whole.reverse(), Done: true}); err != nil {
				return err
			}
		}
		return os.Remove(s.file(restoredRecord))
	})
	return edited, err
}

// lacks reports whether replaying a span would change a file in which it meets no conflict.
func (s *store) lacks(ctx context.Context, span Span) (_ bool, conflicts []string, err error) {
	now, err := s.present(ctx, []Span{span})
	if err != nil {
		return false, nil, err
	}
	merged, conflicts, err := s.replay(ctx, span, now)
	if err == nil && conflicts != nil {
		merged, err = s.takeFrom(ctx, now, merged, conflicts)
	}
	return merged != now, conflicts, err
}
