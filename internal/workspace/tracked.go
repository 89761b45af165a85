package workspace

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/fleet/fleet/internal/git"
)

// tracked is a repository's index, as folders.
type tracked struct {
	stamp  stamp // of the index file
	top    *node
	sparse map[string]string // the ids of the ignore files that a sparse checkout leaves out, by name
}

// track reads a repository's index, unless it is as it was. With seed, entries
// that can stand for their files come with stamps, so that those need not be read.
func (s *store) track(ctx context.Context, repo Checkout, last *tracked, seed bool) (*tracked, error) {
	began := time.Now()
	now, err := stampOf(nil, repo.GitDir, "index")
	if err == nil && last != nil && last.stamp == now && now.mode != git.ModeLink {
		return last, nil
	}
	var (
		entries []entry
		stamps  []stamp
		parsed  bool
	)
	if repo == s.Repo {
		data, _ := os.ReadFile(filepath.Join(repo.GitDir, "index")) // git says what is wrong with it, below
		entries, stamps, parsed = parseIndex(data, s.idSize)
	}
	switch err = unlessAbsent(err); {
	case now.mode == "":
	case !parsed:
		stamps = nil
		entries, err = listIndex(ctx, repo.git())
	case seed:
		// A file as new as the index may have changed since git read it. One that
		// is newer than the run is an agent's, who may have forged its entry too.
		err = s.vet(ctx, entries, stamps, min(now.modified, s.Since))
	default:
		stamps = nil
	}
	t := arrange(entries, stamps)
	t.stamp = now.settled(began, false)
	return t, err
}

// vet keeps a stamp only if it is older than a time, and the entry's blob is the file's
// own bytes: no filter or encoding applies to it, and it is as long as the file, which
// rules out converted line ends and keywords.
func (s *store) vet(ctx context.Context, entries []entry, stamps []stamp, before int64) error {
	var (
		converted []string
		listErr   error
		wg        sync.WaitGroup
	)
	wg.Go(func() {
		converted, listErr = s.Repo.git().Items(ctx, "ls-files", "-z", "--", ":(exclude,attr:!filter !working-tree-encoding)*")
	})
	sizes, err := s.sizes(ctx, idsOf(entries))
	wg.Wait()
	if err := errors.Join(err, listErr); err != nil {
		return err
	}
	for i, e := range entries {
		_, isConverted := slices.BinarySearch(converted, e.name)
		if size, err := strconv.ParseUint(sizes[i], 10, 32); err != nil || uint32(size) != stamps[i].size || isConverted ||
			max(stamps[i].changed, stamps[i].modified) >= before {
			stamps[i] = stamp{}
		}
	}
	return nil
}

// sizes returns the size of each object, or for one that is missing something that is no number.
func (s *store) sizes(ctx context.Context, ids []string) ([]string, error) {
	out, err := s.raw.ReadingLines(ids).Output(ctx, "cat-file", "--buffer", "--batch-check=%(objectsize)")
	return strings.Split(out, "\n"), err
}

// arrange sorts entries into folders. Their stamps may be nil.
func arrange(entries []entry, stamps []stamp) *tracked {
	t := &tracked{top: &node{contents: &contents{}}, sparse: map[string]string{}}
	folders := map[string]*contents{"": t.top.contents}
	var folder func(dir string) *contents
	folder = func(dir string) *contents {
		if folders[dir] == nil {
			above, name := path.Split(dir[:len(dir)-1])
			parent := folder(above)
			folders[dir] = &contents{}
			parent.children = append(parent.children, &node{name: name, contents: folders[dir]})
		}
		return folders[dir]
	}
	nodes := make([]node, len(entries))
	for i, e := range entries {
		dir, name := path.Split(e.name)
		if nodes[i] = (node{name: name, stamp: stamp{mode: e.mode, changed: -1}, id: e.id}); stamps != nil && stamps[i].mode != "" {
			nodes[i].stamp = stamps[i]
		}
		if name == ignoreFile && e.tag == tagSparse {
			t.sparse[e.name] = e.id
		}
		parent := folder(dir)
		parent.children = append(parent.children, &nodes[i])
	}
	for _, f := range folders {
		slices.SortStableFunc(f.children, byName)
	}
	return t
}
