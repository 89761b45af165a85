package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// saveChanges writes a new patch that reapplies the changed paths together with
// those that the guard has put back already, and records it in the guard.
func (s *store) saveChanges(ctx context.Context, g *guard, before baseline, changed []string) error {
	disk := newDisk(s.Repo.Root)
	var present []string
	for _, name := range changed {
		info, err := disk.lstat(name)
		if err := errors.Join(err, disk.unlock(name, info)); err != nil {
			return err
		}
		if gitMode(info) != "" {
			present = append(present, name)
		}
	}

	after := s.scratchIndex("after")
	if g.Patch != "" {
		if err := put(ctx, after, before.among(g.Reverted...)); err != nil {
			return err
		}
		if err := after.Run(ctx, "apply", "--cached", "--whitespace=nowarn", s.file(g.Patch)); err != nil {
			return err
		}
	}
	if err := update(ctx, after, changed, present); err != nil {
		return err
	}

	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(g.Reverted, changed))))
	base := s.scratchIndex("base")
	if err := put(ctx, base, before.among(all...)); err != nil {
		return err
	}
	tree, err := base.Line(ctx, "write-tree")
	if err != nil {
		return err
	}
	patch, err := after.Output(ctx, "diff-index", "--cached", "--binary", "--full-index", tree, "--")
	if err != nil {
		return err
	}
	folder, err := s.newSaveFolder()
	if err != nil {
		return err
	}
	g.Reverted, g.Patch = all, filepath.Join(folder, "changes.patch")
	if err := s.write(g.Patch, []byte(patch)); err != nil {
		return err
	}
	return s.save(guardRecord, g)
}

// newSaveFolder makes the next numbered folder, so that no save overwrites another.
func (s *store) newSaveFolder() (string, error) {
	if err := os.MkdirAll(s.file("reverted"), 0o700); err != nil {
		return "", err
	}
	for n := 1; ; n++ {
		folder := filepath.Join("reverted", strconv.Itoa(n))
		if err := os.Mkdir(s.file(folder), 0o700); !errors.Is(err, fs.ErrExist) {
			return folder, err
		}
	}
}

// applyCommand goes through the private git directory, so that no byte is converted.
func (s *store) applyCommand(patch string) string {
	return "git -C " + quote(s.Repo.Root) + " --git-dir " + quote(s.raw.GitDir) +
		" --work-tree . apply --whitespace=nowarn " + quote(s.file(patch))
}

// quote makes one word for any POSIX shell, of any bytes.
func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
