package workspace

import (
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"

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
