package workspace

import (
	"context"
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleet/fleet/internal/git"
)

// Checkout locates a git working tree. It is zero outside a repository.
// Its paths are absolute.
type Checkout struct {
	Root      string // the top of the working tree, with symbolic links resolved
	GitDir    string // this working tree's HEAD and index
	CommonDir string // the objects and refs, which linked worktrees share
}

// Find returns the checkout that holds dir. It starts no process.
func Find(dir string) Checkout {
	dir, err := physical(dir)
	if err != nil {
		return Checkout{}
	}
	for {
		c := checkoutAt(dir)
		if c.Root != "" || dir == filepath.Dir(dir) {
			return c
		}
		dir = filepath.Dir(dir)
	}
}

// Head returns the current branch, "" when detached, and its commit, "" before
// the first. Both are "" for the zero Checkout.
func (c Checkout) Head() (branch, commit string, err error) {
	if c.Root == "" {
		return "", "", nil
	}
	if branch, commit = c.looseHead(); commit != "" {
		return branch, commit, nil
	}
	out, err := c.git().Line(context.Background(), "rev-parse", "--revs-only", "HEAD", "--symbolic-full-name", "HEAD")
	if err != nil {
		return "", "", err
	}
	commit, ref, _ := strings.Cut(out, "\n")
	if commit == "" {
		ref = strings.TrimPrefix(readLine(filepath.Join(c.GitDir, "HEAD")), "ref: ")
	}
	if ref == "HEAD" {
		return "", commit, nil
	}
	return strings.TrimPrefix(ref, "refs/heads/"), commit, nil
}

// looseHead reads a branch that has a file of its own, as each does after a
// commit. Starting git for that would be a fifth of a short run.
func (c Checkout) looseHead() (branch, commit string) {
	branch, named := strings.CutPrefix(readLine(filepath.Join(c.GitDir, "HEAD")), "ref: refs/heads/")
	if !named || !filepath.IsLocal(branch) {
		return "", ""
	}
	commit = readLine(filepath.Join(c.CommonDir, "refs", "heads", branch))
	if id, err := hex.DecodeString(commit); err != nil || len(id) != sha1Size && len(id) != sha256Size {
		return "", ""
	}
	return branch, commit
}

const sha1Size, sha256Size = 20, 32

func (c Checkout) git() git.Command { return gitAt(c.GitDir, c.Root) }

// checkoutAt returns the checkout whose top is root, if there is one.
func checkoutAt(root string) Checkout {
	gitDir := filepath.Join(root, ".git")
	if target, ok := strings.CutPrefix(readLine(gitDir), "gitdir: "); ok {
		gitDir = resolve(root, target)
	}
	if _, err := os.Lstat(filepath.Join(gitDir, "HEAD")); err != nil {
		return Checkout{}
	}
	common := resolve(gitDir, readLine(filepath.Join(gitDir, "commondir")))
	if _, err := os.Stat(filepath.Join(common, "objects")); err != nil {
		return Checkout{}
	}
	return Checkout{Root: root, GitDir: gitDir, CommonDir: common}
}

// readLine returns the text of a one-line file, or "" if there is none.
func readLine(file string) string {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	data, _ := os.ReadFile(file)
	return strings.TrimRight(string(data), "\r\n")
}

func resolve(base, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}

func physical(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

// Settings returns the paths to which git's configuration hands the say over
// what runs: core.hooksPath, and the files that it includes.
func (c Checkout) Settings(ctx context.Context) (paths []string, err error) {
	if c.Root == "" {
		return nil, nil
	}
	items, err := c.git().Items(ctx, "config", "-z", "--show-origin", "--type=path", "--get-regexp", `^(core\.hookspath|include(if\..*)?\.path)$`)
	for pair := range slices.Chunk(items, 2) {
		file, inFile := strings.CutPrefix(pair[0], "file:")
		switch key, value, _ := strings.Cut(pair[len(pair)-1], "\n"); {
		case !inFile || value == "":
		case key == "core.hookspath":
			paths = append(paths, resolve(c.Root, value))
		default:
			paths = append(paths, resolve(filepath.Dir(resolve(c.Root, file)), value))
		}
	}
	return paths, unlessEmpty(err)
}
