package workspace

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fleet/fleet/internal/git"
)

// tracked is a repository's index, as folders.
type tracked struct {
	stamp  stamp // of the index file
	top    *node
	sparse map[string]string // the ids of the ignore files that a sparse checkout leaves out, by name
	seeds  []seed            // until they are vetted
}

// A seed is an entry with a stamp, which saves reading its file if that has the same.
type seed struct {
	path string
	*node
}

// track reads a repository's index, unless it is as it was. Only if it is seeding do entries have stamps.
func (s *store) track(ctx context.Context, repo Checkout, last *tracked, seeding bool) (*tracked, error) {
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
	case seeding:
		// A file as new as the index may have changed since git read it. One that
		// is newer than the run is an agent's, who may have forged its entry too.
		for i, st := range stamps {
			if max(st.changed, st.modified) >= min(now.modified, s.Since) {
				stamps[i] = stamp{}
			}
		}
	default:
		stamps = nil
	}
	t := arrange(entries, stamps)
	t.stamp = now.settled(began, false)
	return t, err
}

// sizes returns the size of each object, or for one that is missing something that is no number.
func (s *store) sizes(ctx context.Context, ids []string) ([]string, error) {
	out, err := s.raw.ReadingLines(ids).Output(ctx, "cat-file", "--buffer", "--batch-check=%(objectsize)")
	return strings.Split(out, "\n"), err
}

// arrange sorts entries into folders. Their stamps may be nil.
func arrange(entries []entry, stamps []stamp) *tracked {
	t := &tracked{top: &node{contents: &contents{}}, sparse: map[string]string{}, seeds: make([]seed, 0, len(stamps))}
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
	parent, in := t.top.contents, ""
	for i, e := range entries {
		dir, name := path.Split(e.name)
		if nodes[i] = (node{name: name, stamp: stamp{mode: e.mode, changed: -1}, id: e.id}); stamps != nil && stamps[i].mode != "" {
			nodes[i].stamp, t.seeds = stamps[i], append(t.seeds, seed{e.name, &nodes[i]})
		}
		if name == ignoreFile && e.tag == tagSparse {
			t.sparse[e.name] = e.id
		}
		if dir != in {
			parent, in = folder(dir), dir
		}
		parent.children = append(parent.children, &nodes[i])
	}
	for _, f := range folders {
		slices.SortStableFunc(f.children, byName)
	}
	return t
}
