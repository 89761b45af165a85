package workspace

import (
	"bytes"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/fleet/fleet/internal/git"
)

// origin is where a workspace lies. It is settled on first use and kept, so that
// a later `git init` cannot move a run's snapshots.
type origin struct {
	Repo    Checkout // the user's, or the private git directory
	Private bool
	Prefix  string // from Repo.Root to the workspace: "" or a path that ends in "/"
	Since   int64  // when it was settled, in nanoseconds
}

// store is the private state behind a Workspace, for the length of one action.
// Paths of the working tree are relative to Repo.Root and use "/" throughout.
type store struct {
	origin
	run     string
	home    string
	memory  *memory
	idSize  int    // of an object's id, in bytes
	scratch string // new for each action, so that a killed one leaves no lock in the way

	// raw works on the repository's objects and files through the private git
	// directory, where neither the user's settings nor an agent's apply.
	raw git.Command
}

// rawAttributes outranks every .gitattributes file.
const rawAttributes = "* -text -filter -ident -working-tree-encoding !eol !diff\n"

func (w *Workspace) open(ctx context.Context) (*store, error) {
	home, err := physical(w.home())
	if err != nil {
		return nil, err
	}
	s := &store{run: w.run, home: home, memory: w.memory, idSize: sha1.Size}
	if err := os.MkdirAll(s.file("scratch"), 0o700); err != nil {
		return nil, err
	}
	if s.scratch, err = os.MkdirTemp(s.file("scratch"), ""); err != nil {
		return nil, err
	}
	err = s.load("origin", &s.origin)
	if errors.Is(err, fs.ErrNotExist) {
		err = s.create(ctx, w.dir)
	} else if s.Private { // a restore may have put it in another home
		s.Repo = s.unversioned(s.Repo.Root)
	}
	if config, _ := os.ReadFile(s.file("git/config")); bytes.Contains(config, []byte("sha256")) {
		s.idSize = sha256.Size
	}
	s.raw = s.private().With("GIT_OBJECT_DIRECTORY=" + filepath.Join(s.Repo.CommonDir, "objects"))
	s.raw.Dir = s.Repo.Root
	return s, err
}

func (s *store) file(name string) string { return filepath.Join(s.home, name) }

// sweep clears the scratch files of this action and of any that was killed.
func (s *store) sweep() { _ = os.RemoveAll(s.file("scratch")) }

func (s *store) private() git.Command {
	return gitAt(s.file("git"), "").With("GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_COUNT=0")
}

// unversioned treats a folder as a checkout in which nothing is tracked.
func (s *store) unversioned(root string) Checkout {
	return Checkout{Root: root, GitDir: s.file("git"), CommonDir: s.file("git")}
}

// create settles the origin and makes the private git directory.
func (s *store) create(ctx context.Context, dir string) error {
	dir, err := physical(dir)
	if err != nil {
		return err
	}
	if s.origin, err = s.locate(ctx, dir); err != nil {
		return err
	}
	s.Since = time.Now().UnixNano()
	if err := s.initPrivate(ctx); err != nil {
		return err
	}
	// A state folder inside the checkout must show in no snapshot and no `git status`.
	stateDir := filepath.Dir(s.home)
	if rel, err := filepath.Rel(s.Repo.Root, stateDir); err == nil && filepath.IsLocal(rel) && rel != "." {
		if err := os.WriteFile(filepath.Join(stateDir, ignoreFile), []byte("*\n"), 0o600); err != nil {
			return err
		}
	}
	return s.save("origin", s.origin)
}

// locate counts a folder that its repository ignores as outside it: otherwise
// every snapshot would be empty and nothing protected.
func (s *store) locate(ctx context.Context, dir string) (origin, error) {
	outside := origin{Repo: s.unversioned(dir), Private: true}
	repo := Find(dir)
	switch repo.Root {
	case "":
		return outside, nil
	case dir:
		return origin{Repo: repo}, nil
	}
	rel, err := filepath.Rel(repo.Root, dir)
	if err != nil {
		return origin{}, err
	}
	rel = filepath.ToSlash(rel)
	if matched, err := ignored(ctx, repo.git(), []string{rel}); err != nil || len(matched) > 0 {
		return outside, err
	}
	return origin{Repo: repo, Prefix: rel + "/"}, nil
}

func (s *store) initPrivate(ctx context.Context) error {
	format, inherited := "sha1", []string(nil)
	if !s.Private {
		var err error
		inherited, err = s.Repo.git().Items(ctx, "config", "-z", "--get-regexp",
			`^(core\.(ignorecase|precomposeunicode|sharedrepository)|extensions\.objectformat)$`)
		if unlessEmpty(err) != nil {
			return err
		}
		inherited = slices.DeleteFunc(inherited, func(setting string) bool {
			named, is := strings.CutPrefix(setting, "extensions.objectformat\n")
			if is {
				format = named
			}
			return is
		})
	}
	private := s.private()
	draft := private // made aside, since the git of a process that was killed here may still be at work
	draft.GitDir = filepath.Join(s.scratch, "git")
	if err := errors.Join(os.RemoveAll(private.GitDir), os.MkdirAll(filepath.Join(draft.GitDir, "info"), 0o700)); err != nil {
		return err
	}
	if err := draft.Run(ctx, "init", "--bare", "--template=", "--object-format="+format); err != nil {
		return err
	}
	if err := os.Rename(draft.GitDir, private.GitDir); err != nil {
		return err
	}
	config, err := os.ReadFile(filepath.Join(private.GitDir, "config"))
	if err != nil {
		return err
	}
	windows := runtime.GOOS == "windows"
	config = fmt.Appendf(config, "[core]\nfileMode=%t\nprotectNTFS=%t\nprotectHFS=false\nsymlinks=true\nquotePath=false\n", !windows, windows)
	for _, setting := range inherited {
		config = fmt.Appendf(config, "%s\n", strings.Replace(strings.TrimPrefix(setting, "core."), "\n", "=", 1))
	}
	if s.Private { // otherwise the objects are the user's
		config = append(config, "sharedRepository=0600\n"...)
	}
	return errors.Join(s.write("git/config", config), s.write("git/info/attributes", []byte(rawAttributes)), closeToOthers(private.GitDir))
}

func closeToOthers(dir string) error {
	return filepath.WalkDir(dir, func(path string, e fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if e.IsDir() {
			return os.Chmod(path, 0o700)
		}
		return os.Chmod(path, 0o600)
	})
}

func (s *store) ref(name string) string { return RefPrefix + s.run + "/" + name }

// keep points one of the run's refs at a tree, which shields it from `git gc`.
func (s *store) keep(ctx context.Context, name, tree string) error {
	kept := func() bool { return readLine(filepath.Join(s.Repo.CommonDir, s.ref(name))) == tree }
	if kept() {
		return nil
	}
	// The git of a process that was killed may yet take the lock, or put this one's in place for it.
	dropLock(s.Repo.CommonDir, s.ref(name))
	if err := s.Repo.git().Setting("core.filesRefLockTimeout=10000").Run(ctx, "update-ref", "--no-deref", s.ref(name), tree); err != nil && !kept() {
		return err
	}
	return nil
}

// dropLock is for whoever alone may write a run's refs, to whom a lock on one is stale.
func dropLock(repository, ref string) {
	if lock := ref + ".lock"; fs.ValidPath(lock) {
		_ = os.Remove(filepath.Join(repository, lock))
	}
}
