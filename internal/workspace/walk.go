package workspace

import (
	"context"
	"errors"
	"io/fs"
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
	focus  *focus // or nil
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
	unchanged  bool    // in its names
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
		var now stamp
		child, entry := was.seek(name), seen.seek(name)
		if v.unchanged && w.focus.spares(child) {
			now = child.stamp
		} else if now, err = stampOf(folder, dir, name); errors.Is(err, fs.ErrPermission) {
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
