package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/fleet/fleet/internal/git"
)

// A walk stamps every file that git tracks or does not ignore. It reads no file, and lists
// no folder whose stamp is as in the last scan. Git decides what is ignored.
type walk struct {
	*store
	last   state
	began  time.Time
	repos  map[string]*repository // by base
	visits []*visit               // each folder before those in it
}

// A visit is the look at one folder. Visits of one depth are made at once.
type visit struct {
	*node
	path      string // "" or ends in "/"
	repo      *repository
	was, seen *node // in the last scan, and in the repository's index; either may be nil

	exact      bool
	rules      *string // the text of its ignore file
	untracked  []*node // children that git may yet ignore
	unreadable []string
}

func (w *walk) run(ctx context.Context, top *visit) error {
	var asked int // the visits before this one have no untracked children left
	for level := []*visit{top}; len(level) > 0; {
		var group errgroup.Group
		workers := min(len(level), runtime.GOMAXPROCS(0))
		for worker := range workers {
			group.Go(func() (err error) {
				for i := worker; i < len(level) && err == nil; i += workers {
					err = errors.Join(w.look(ctx, level[i]), ctx.Err())
				}
				return err
			})
		}
		if err := group.Wait(); err != nil {
			return err
		}
		var next []*visit
		for _, v := range level {
			w.note(ctx, v)
			next = v.descend(next, v.children())
		}
		if w.visits, level = append(w.visits, level...), next; len(level) == 0 {
			var err error
			if level, err = w.admit(ctx, w.visits[asked:]); err != nil {
				return err
			}
			asked = len(w.visits)
		}
	}
	return nil
}

// descend adds a visit for each folder among some of v's children.
func (v *visit) descend(visits []*visit, children []*node) []*visit {
	for _, c := range children {
		if c.contents != nil {
			visits = append(visits, &visit{node: c, path: v.path + c.name + "/", repo: v.repo, was: v.was.child(c.name), seen: v.seen.child(c.name)})
		}
	}
	return visits
}

// note keeps a folder's repository and its rules.
func (w *walk) note(ctx context.Context, v *visit) {
	r, folder := v.repo, v.path[len(v.repo.base):]
	if w.repos[r.base] = r; v.rules != nil {
		r.files[folder] = *v.rules
	} else if id := r.sparse[folder+ignoreFile]; id != "" {
		r.files[folder], _ = r.git().Output(ctx, "cat-file", "blob", id)
		r.absent = append(r.absent, folder)
	}
}

// admit adds to folders their untracked children that git does not ignore, and returns the visits that those need.
func (w *walk) admit(ctx context.Context, visits []*visit) (next []*visit, err error) {
	names := map[*repository][]string{}
	for _, v := range visits {
		for _, c := range v.untracked {
			names[v.repo] = append(names[v.repo], v.path[len(v.repo.base):]+c.name)
		}
	}
	ignored := map[string]bool{}
	for repo, names := range names {
		matched, err := w.ignoredBy(ctx, repo, names)
		if err != nil {
			return nil, err
		}
		for _, name := range matched {
			ignored[repo.base+name] = true
		}
	}
	for _, v := range visits {
		if admitted := slices.DeleteFunc(v.untracked, func(c *node) bool { return ignored[v.path+c.name] }); len(admitted) > 0 {
			v.contents.children, next = append(v.contents.children, admitted...), v.descend(next, admitted)
			slices.SortFunc(v.contents.children, byName)
		}
	}
	return next, nil
}

// look stamps what is in a folder. A file keeps its id only if its stamp is a known one.
func (w *walk) look(ctx context.Context, v *visit) error {
	dir := filepath.Join(w.Repo.Root, v.path)
	folder, err := openFolder(dir)
	if err == nil {
		defer folder.Close()
	} else if !errors.Is(err, fs.ErrPermission) { // then its tracked files may still be reached
		return unlessAbsent(err)
	}
	v.exact = isExact(folder)
	if err := errors.Join(v.list(folder), w.enter(ctx, v, dir)); err != nil {
		return err
	}
	if _, listed := slices.BinarySearch(v.contents.listed, ignoreFile); listed || folder == nil {
		v.readRules(folder, dir)
	}
	names, above := v.names(dir), len(v.path) < len(w.Prefix)
	if above { // only the way down to the workspace
		next, _, _ := strings.Cut(w.Prefix[len(v.path):], "/")
		names = []string{next}
	}
	was, seen := cursor(v.was.children()), cursor(v.seen.children())
	v.contents.children = make([]*node, 0, len(names))
	for _, name := range names {
		now, err := stampOf(folder, dir, name)
		child, entry := was.seek(name), seen.seek(name)
		if errors.Is(err, fs.ErrPermission) {
			v.unreadable = append(v.unreadable, v.path+name)
		} else if unlessAbsent(err) != nil {
			return err
		}
		switch {
		case now.mode == "" || reservedName(name, now.mode):
			continue
		case now.mode == git.ModeTree:
			child = &node{name: name, stamp: now.settled(w.began, v.exact), contents: &contents{}}
		case child != nil && child.stamp == now && child.id != "":
		case entry != nil && entry.stamp == now:
			child = entry
		default:
			child = &node{name: name, stamp: now.settled(w.began, v.exact)}
		}
		if above || entry != nil && (entry.mode == git.ModeSubmodule || (entry.contents == nil) == (child.contents == nil)) {
			v.contents.children = append(v.contents.children, child)
		} else {
			v.untracked = append(v.untracked, child)
		}
	}
	return nil
}

// enter starts a new repository at a submodule, or at one that is nested and holds nothing of the outer's.
func (w *walk) enter(ctx context.Context, v *visit, dir string) (err error) {
	if len(v.path) <= len(w.Prefix) || len(v.seen.children()) > 0 {
		return nil
	}
	var inner Checkout
	if slices.Contains(v.contents.listed, ".git") {
		inner = checkoutAt(dir)
	}
	if inner.Root == "" && v.seen != nil && v.seen.mode == git.ModeSubmodule {
		inner = w.unversioned(dir)
	}
	if inner.Root != "" {
		if v.repo, err = w.open(ctx, inner, v.path, false); err == nil {
			v.seen = v.repo.top
		}
	}
	return err
}

func (w *walk) open(ctx context.Context, c Checkout, base string, seed bool) (*repository, error) {
	r := &repository{Checkout: c, base: base, files: map[string]string{}}
	var last *tracked
	if known := w.last.repos[base]; known != nil && known.Checkout == c {
		last = known.tracked
	}
	var group errgroup.Group
	group.Go(func() (err error) { r.general, err = generalRules(ctx, c); return err })
	group.Go(func() (err error) { r.tracked, err = w.track(ctx, c, last, seed); return err })
	return r, group.Wait()
}

func (v *visit) readRules(folder *os.File, dir string) {
	if file, _ := stampOf(folder, dir, ignoreFile); file.mode == git.ModeFile || file.mode == git.ModeExecutable {
		text, _ := os.ReadFile(filepath.Join(dir, ignoreFile)) // git, too, passes over what it cannot read
		v.rules = new(string(text))
	}
}
