package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/fleet/fleet/internal/git"
)

// state is a workspace at one instant.
type state struct {
	tree       string
	ignore     ignoreRules
	unreadable []string // sorted

	focus *focus
	top   *node
	repos map[string]*repository
	exact bool // no change to it can leave every stamp as it is
}

// memory holds the last scan of a folder, where no agent can reach it.
type memory struct {
	sync.Mutex
	of   origin
	last state
	// moved says that last was taken where the folder lay before.
	moved bool
}

// scan writes the workspace into the repository as a tree. It fails only when a
// second try and a try that takes nothing on trust have failed too, since a file may
// change as it is read, and objects that the last scan wrote may have been pruned.
func (s *store) scan(ctx context.Context) (state, error) { return s.scanWith(ctx, nil) }

// scanWith is a scan that may be out of date for the files that a focus leaves out.
func (s *store) scanWith(ctx context.Context, f *focus) (now state, err error) {
	m := s.memory
	m.Lock()
	defer m.Unlock()
	if m.moved {
		m.of.Repo, m.moved = s.Repo, false
	}
	for try := range 3 {
		if try == 2 || m.of.Repo != s.Repo || m.of.Prefix != s.Prefix {
			m.of, m.last = s.origin, state{}
		}
		if f != nil {
			f.mark(m.last.top, "", s.Prefix)
		}
		if now, err = s.rescan(ctx, m.last, f, try); err == nil {
			m.last = now
			break
		}
	}
	return now, err
}

func (s *store) rescan(ctx context.Context, last state, f *focus, try int) (state, error) {
	w := &walk{store: s, last: last, focus: f, began: time.Now(), repos: map[string]*repository{}}
	repo, err := w.open(ctx, s.Repo, "", last.top == nil && try < 2)
	if err != nil {
		return state{}, err
	}
	root, err := stampOf(nil, s.Repo.Root, ".")
	if err != nil {
		return state{}, err
	}
	top := &node{stamp: root.settled(w.began, false), contents: &contents{}}
	var (
		unfit []*node
		group errgroup.Group
	)
	group.Go(func() (err error) { unfit, err = s.vet(ctx, repo.seeds); return err })
	group.Go(func() error { return w.run(ctx, &visit{node: top, repo: repo, was: last.top, seen: repo.top}) })
	if err := group.Wait(); err != nil {
		return state{}, err
	}
	for _, file := range unfit {
		file.id = ""
	}
	repo.seeds = nil
	unreadable, err := w.writeFiles(ctx, "scan"+strconv.Itoa(try))
	if err == nil {
		err = w.writeTrees(ctx)
	}
	return state{
		tree: top.id, ignore: gather(w.repos), unreadable: unreadable,
		focus: f, top: top, repos: w.repos, exact: !slices.ContainsFunc(w.visits, func(v *visit) bool { return !v.exact }),
	}, err
}

// writeFiles has git read the files that have no id yet, through a new scratch index of that name.
func (w *walk) writeFiles(ctx context.Context, name string) (unreadable []string, err error) {
	index := w.scratchIndex(name)
	files, disk := map[string]*node{}, newDisk(w.Repo.Root)
	for _, v := range w.visits {
		unreadable = append(unreadable, v.unreadable...)
		for _, c := range v.children() {
			if c.contents != nil || c.id != "" {
				continue
			}
			switch ok, err := disk.recordable(v.path + c.name); {
			case errors.Is(err, fs.ErrPermission):
				unreadable = append(unreadable, v.path+c.name)
			case err != nil:
				return nil, err
			case ok:
				files[v.path+c.name] = c
			}
		}
	}
	if slices.Sort(unreadable); len(files) == 0 {
		return unreadable, nil
	}
	if err := update(ctx, index, nil, slices.Sorted(maps.Keys(files))); err != nil {
		return nil, err
	}
	data, err := os.ReadFile(filepath.Join(w.scratch, name))
	entries, _, parsed := parseIndex(data, w.idSize)
	if !parsed { // git writes none if every file has gone
		entries, err = listIndex(ctx, index)
	}
	for _, e := range entries {
		file := files[e.name]
		if file == nil || e.mode == git.ModeSubmodule {
			return nil, fmt.Errorf("%q changed as it was read", e.name)
		}
		file.mode, file.id = e.mode, e.id
	}
	return unreadable, err
}

// writeTrees gives each folder its id, and writes the trees that the repository lacks.
func (w *walk) writeTrees(ctx context.Context) error {
	var changed []*node
	var ids []string
	for _, v := range slices.Backward(w.visits) {
		if v.was != nil && v.was.contents != nil && slices.EqualFunc(v.children(), v.was.children(), (*node).sameAs) {
			v.id = v.was.id
		} else if entries := v.inTree(); len(entries) > 0 || v.path == "" {
			v.id = treeID(w.idSize, entries)
			changed, ids = append(changed, v.node), append(ids, v.id)
		}
	}
	if w.last.tree != "" {
		ids = append(ids, w.last.tree)
	}
	missing, err := w.missing(ctx, ids, w.last.tree != "" && len(changed) <= fewTrees && !w.notLoose(w.last.tree))
	if err != nil {
		return err
	}
	var lines, written []string
	for i, id := range ids {
		if !missing[i] {
			continue
		}
		if i == len(changed) {
			return fmt.Errorf("the repository has lost the tree %s", id)
		}
		for _, e := range changed[i].inTree() {
			kind := " blob "
			if e.contents != nil {
				kind = " tree "
			}
			lines = append(lines, e.mode+kind+e.id+"\t"+e.name)
		}
		lines, written = append(lines, ""), append(written, id)
	}
	if written == nil {
		return nil
	}
	out, err := w.raw.Reading(lines).Output(ctx, "mktree", "-z", "--batch")
	if err == nil && !slices.Equal(strings.Fields(out), written) {
		err = errors.New("git wrote other trees than were expected")
	}
	return err
}

// fewTrees is how many it costs less to write again than to ask git about.
const fewTrees = 16

// missing says which objects the repository lacks or, if it may guess, which of them are not loose.
func (s *store) missing(ctx context.Context, ids []string, guess bool) ([]bool, error) {
	missing := make([]bool, len(ids))
	for i, id := range ids {
		missing[i] = s.notLoose(id)
	}
	if guess || !slices.Contains(missing, true) {
		return missing, nil
	}
	sizes, err := s.sizes(ctx, ids)
	for i := 0; i < len(ids) && err == nil; i++ {
		missing[i] = strings.HasSuffix(sizes[i], "missing")
	}
	return missing, err
}

// notLoose reports whether it takes git to say that the repository has an object.
func (s *store) notLoose(id string) bool {
	info, err := os.Stat(filepath.Join(s.Repo.CommonDir, "objects", id[:2], id[2:]))
	return err != nil || info.Size() == 0
}
