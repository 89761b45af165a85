package workspace

import (
	"context"
	"strings"
)

// Excuse has a guard from another clone accept each file that is as this one's commit has it.
// The rest may have been copied from there, with what a step did to them, and so stay guarded.
func (w *Workspace) Excuse(ctx context.Context) error {
	if !w.guarded() {
		return nil
	}
	return w.use(ctx, "guard", func(s *store) error {
		var g guard
		if err := s.load(guardRecord, &g); err != nil {
			return err
		}
		head := s.treeOf(ctx, "HEAD")
		if head == "" {
			return nil
		}
		now, err := s.scan(ctx)
		if err != nil {
			return err
		}
		uncommitted, err := s.deltas(ctx, Span{head, now.tree})
		if err != nil {
			return err
		}
		suspect := map[string]bool{}
		for _, d := range uncommitted {
			if strings.HasPrefix(d.to.name, s.Prefix) {
				suspect[d.to.name] = true
			}
		}
		if len(suspect) == 0 {
			return s.release()
		} else if s.treeOf(ctx, g.Tree) == "" {
			return nil // Restore says that "before" is missing
		}
		back, err := s.deltas(ctx, Span{now.tree, g.Tree})
		if err != nil {
			return err
		}
		var before []entry
		for _, d := range back {
			if suspect[d.to.name] {
				before = append(before, d.to)
			}
		}
		if g.Tree, err = s.amend(ctx, now.tree, before); err != nil {
			return err
		}
		if err := s.keep(ctx, guardRef, g.Tree); err != nil {
			return err
		}
		return s.save(guardRecord, g)
	})
}

// treeOf returns "" if the repository has no such tree, or is gone.
func (s *store) treeOf(ctx context.Context, name string) string {
	tree, _ := s.Repo.git().Line(ctx, "rev-parse", "--quiet", "--verify", name+"^{tree}")
	return tree
}
