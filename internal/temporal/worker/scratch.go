package worker

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/fleet/fleet/internal/files"
	"github.com/fleet/fleet/internal/git"
	"github.com/fleet/fleet/internal/temporal/ferry"
)

func (f *folder) scratchDir() string   { return filepath.Join(f.executor.StateDir, "scratch") }
func (f *folder) scratchIndex() string { return filepath.Join(f.home, "scratch.index") }

func (f *folder) scratchGit() git.Command {
	c := f.repo.Git().WithIndex(f.scratchIndex()).Setting("core.autocrlf=false", "core.attributesFile="+os.DevNull)
	c.Dir = f.scratchDir()
	return c
}

// scratchTree returns a tree of the scratch folder's files. It leaves out what git cannot
// hold, and the folders that build tools mark as caches. While none changes, it starts no process.
func (f *folder) scratchTree(ctx context.Context) (string, error) {
	var names []string
	var stamp strings.Builder
	err := filepath.WalkDir(f.scratchDir(), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == ".git" || files.Exists(filepath.Join(path, "CACHEDIR.TAG"))):
			return filepath.SkipDir
		}
		if info, err := entry.Info(); err == nil && entry.Name() != ".git" && entry.Type()&^fs.ModeSymlink == 0 {
			name, _ := filepath.Rel(f.scratchDir(), path) // it is below
			names = append(names, filepath.ToSlash(name))
			fmt.Fprintln(&stamp, name, info.Size(), info.Mode(), info.ModTime().UnixNano())
		}
		return nil
	})
	if err != nil || stamp.String() == f.scratchStamp {
		return f.tips.Scratch.Tree, err
	}
	if err = os.RemoveAll(f.scratchIndex()); err == nil && len(names) > 0 {
		err = f.scratchGit().Reading(names).Run(ctx, "update-index", "--add", "--remove", "-z", "--stdin")
	}
	if err != nil {
		return "", err
	}
	tree, err := f.scratchGit().Line(ctx, "write-tree")
	if err == nil {
		f.scratchStamp = stamp.String()
	}
	return tree, err
}

// layScratch changes the scratch folder from its tip to a snapshot.
func (f *folder) layScratch(ctx context.Context, to ferry.Snapshot) error {
	if to.Tree == f.tips.Scratch.Tree {
		return nil
	}
	f.scratchStamp = "laid"
	return f.scratchGit().Run(ctx, "read-tree", "-m", "-u", to.Tree)
}
