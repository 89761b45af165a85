package worktree

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/fleet/fleet/internal/durable"
	"github.com/fleet/fleet/internal/files"
)

const (
	branchPrefix = "fleet/"
	// markerFile, in a worktree's git folder, says that fleet made it, and made all of it.
	markerFile = "fleet.json"
	// makingReason locks a worktree until it has its marker.
	makingReason = "fleet is making it"
	maxLabel     = 40
)

// A Worktree is one that fleet made.
type Worktree struct {
	Root   string    `json:"dir"`
	Branch string    `json:"branch"`
	Base   string    `json:"base"` // the commit that it began from
	Made   time.Time `json:"made"`
	Owner
}

// An Owner is what a worktree was made for.
type Owner struct {
	Run    string `json:"run"`
	RunDir string `json:"runDir"`          // which tells the runs of another FLEET_HOME
	Stage  string `json:"stage,omitempty"` // the address of a call or an agent; "" for the run itself
}

// A Spec describes a worktree to make.
type Spec struct {
	Directory string // as Repo.Directory returns it
	Name      string // as Name returns it; the branch is fleet/NAME
	Commit    string
	// Tree, unless it is "", is laid over the commit as uncommitted changes.
	// It is a snapshot of the folder Covers: "" for the top, or a Prefix.
	Tree, Covers string
	// Hasty leaves Tree's files unflushed, for an owner that trusts none of them after a power cut.
	Hasty bool
	// Spare, unless it is nil, is used up. It is for a Hasty worktree whose Tree covers the top.
	Spare *Spare
	Owner
}

// Name returns a name that suits a folder and a branch, for a run's own
// worktree if stage is "", and else for that address in the run.
func Name(workflow, run, stage string) string {
	words := strings.FieldsFunc(cmp.Or(stage, workflow), func(r rune) bool {
		return (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
	})
	label := strings.Join(words, "-")
	name := strings.TrimLeft(label[max(0, len(label)-maxLabel):]+"-"+run, "-")
	if stage == "" {
		return name
	}
	return fmt.Sprintf("%s-%.3x", name, sha256.Sum256([]byte(stage)))
}

// Create makes a worktree on a new branch. If it is there already, it is left
// as it is; if a crash left it half made, it is made again.
func (r Repo) Create(ctx context.Context, s Spec) (Worktree, error) {
	gitDir := r.gitDirOf(s.Name)
	if w, err := read(gitDir); err == nil && files.Exists(w.Root) {
		return w, unlock(gitDir)
	}
	if err := os.MkdirAll(s.Directory, 0o700); err != nil {
		return Worktree{}, err
	}
	directory, err := filepath.EvalSymlinks(s.Directory)
	if err != nil {
		return Worktree{}, err
	}
	w := Worktree{Root: filepath.Join(directory, s.Name), Branch: branchPrefix + s.Name, Base: s.Commit, Made: time.Now(), Owner: s.Owner}
	if err := r.exclusively(ctx, func() error { return r.add(ctx, w, gitDir) }); err != nil {
		return Worktree{}, err
	}
	inside, err := r.In(w.Root)
	if err != nil {
		return Worktree{}, err
	}
	if s.Spare == nil {
		err = inside.checkOut(ctx, s)
	} else if inside.reuse(ctx, w, s.Spare, s.Tree) != nil {
		s.Spare = nil
		return r.Create(ctx, s)
	}
	if err != nil {
		return Worktree{}, err
	}
	if err := errors.Join(os.MkdirAll(inside.Dir(), 0o777), w.mark(gitDir)); err != nil {
		return Worktree{}, err
	}
	return w, unlock(gitDir)
}

func (w Worktree) mark(gitDir string) error {
	marker, _ := json.Marshal(w) // it holds only text and a time
	return durable.WriteFile(filepath.Join(gitDir, markerFile), marker)
}

// checkOut fills a worktree that is empty.
func (r Repo) checkOut(ctx context.Context, s Spec) error {
	if err := r.run(ctx, "read-tree", "--reset", "-u", "HEAD"); err != nil || s.Tree == "" {
		return err
	}
	return r.lay(ctx, s.Commit, s.Tree, s.Hasty, func(name string) bool { return strings.HasPrefix(name, s.Covers) })
}

func (r Repo) gitDirOf(name string) string { return filepath.Join(r.CommonDir, "worktrees", name) }

// add registers an empty worktree, in place of what an earlier try left.
func (r Repo) add(ctx context.Context, w Worktree, gitDir string) error {
	switch {
	case beingMade(gitDir):
		if err := r.discard(ctx, w, gitDir); err != nil {
			return err
		}
	case files.Exists(w.Root):
		return fmt.Errorf("cannot make a worktree at %s: something is there already", w.Root)
	default:
		if err := r.forget(gitDir); err != nil {
			return err
		}
	}
	add := []string{"worktree", "add", "--quiet", "--no-checkout", "--lock", "--reason", makingReason}
	err := r.run(ctx, append(add, "--no-track", "-b", w.Branch, w.Root, w.Base)...)
	if err != nil { // git refuses to replace a branch
		if tip, _ := r.Resolve(ctx, "refs/heads/"+w.Branch); tip == w.Base && !files.Exists(gitDir) {
			return r.run(ctx, append(add, w.Root, w.Branch)...)
		}
	}
	return err
}

// discard removes a worktree and its branch, whatever they hold. It is safe to
// repeat, as what marks them as fleet's goes last.
func (r Repo) discard(ctx context.Context, w Worktree, gitDir string) error {
	if err := os.RemoveAll(w.Root); err != nil {
		return err
	}
	if err := r.run(ctx, "update-ref", "--no-deref", "-d", "refs/heads/"+w.Branch); err != nil {
		return err
	}
	return r.forget(gitDir)
}

// forget removes a worktree's git folder in one step, so that nothing sees half of it.
func (r Repo) forget(gitDir string) error {
	if !files.Exists(gitDir) {
		return nil
	}
	bin := filepath.Join(r.CommonDir, "fleet-removed")
	return errors.Join(os.RemoveAll(bin), os.Rename(gitDir, bin), os.RemoveAll(bin))
}

func beingMade(gitDir string) bool {
	reason, _ := os.ReadFile(filepath.Join(gitDir, "locked"))
	return strings.TrimSpace(string(reason)) == makingReason
}

func unlock(gitDir string) error {
	if !beingMade(gitDir) {
		return nil
	}
	return os.Remove(filepath.Join(gitDir, "locked"))
}

// read returns the worktree that a git folder belongs to, if fleet made it.
func read(gitDir string) (w Worktree, err error) {
	marker, err := os.ReadFile(filepath.Join(gitDir, markerFile))
	if err == nil {
		err = json.Unmarshal(marker, &w)
	}
	// Agents can write here, so nothing that leads to a removal is taken on trust.
	link, linkErr := os.ReadFile(filepath.Join(gitDir, "gitdir"))
	if w.Root = filepath.Dir(strings.TrimSuffix(string(link), "\n")); !filepath.IsAbs(w.Root) {
		w.Root = filepath.Join(gitDir, w.Root)
	}
	name := filepath.Base(gitDir)
	if w.Branch = branchPrefix + name; filepath.Base(w.Root) != name {
		err = errors.New("it was renamed")
	}
	return w, cmp.Or(err, linkErr)
}

// List returns the repository's worktrees that fleet made, in order of name. It starts no process.
func (r Repo) List() (list []Worktree) {
	entries, _ := os.ReadDir(filepath.Join(r.CommonDir, "worktrees")) // there is none until the first worktree
	for _, e := range entries {
		if w, err := read(r.gitDirOf(e.Name())); err == nil {
			list = append(list, w)
		}
	}
	return list
}

// Remove removes the worktree of that name and its branch, whatever they hold, if they are there.
func (r Repo) Remove(ctx context.Context, name string) error {
	return r.exclusively(ctx, func() error {
		w, err := read(r.gitDirOf(name))
		if err != nil {
			return nil // it is gone, or is not fleet's
		}
		return r.discard(ctx, w, r.gitDirOf(name))
	})
}

// Name returns the name that the worktree was made with.
func (w Worktree) Name() string { return strings.TrimPrefix(w.Branch, branchPrefix) }
