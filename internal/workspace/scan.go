package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"sync"

	"github.com/fleet/fleet/internal/git"
)

// cacheIndex is the private index as the last scan left it.
const cacheIndex = "index"

// state is a workspace at one instant.
type state struct {
	tree       string
	ignore     ignoreRules
	unreadable []string
}

// scan writes the workspace into the repository as a tree. It fails only when a
// second try and a try with an empty index have failed too, since a file may change
// as it is read, and objects that the index counts on may have been pruned.
func (s *store) scan(ctx context.Context) (now state, err error) {
	for try := range 3 {
		file, g := s.scratchIndex("scan" + strconv.Itoa(try))
		if try < 2 && copyIndex(s.file(cacheIndex), file) != nil && s.seed(ctx, file) != nil {
			_ = os.Remove(file)
		}
		if now, err = s.refresh(ctx, g); err == nil {
			return now, errors.Join(os.Chmod(file, 0o600), os.Rename(file, s.file(cacheIndex)))
		}
	}
	return state{}, err
}

// refresh brings an index level with the workspace.
func (s *store) refresh(ctx context.Context, g git.Command) (state, error) {
	var (
		wanted        listing
		cached, stale []string
		errs          [3]error
		wg            sync.WaitGroup
	)
	wg.Go(func() { errs[0] = s.list(ctx, &wanted, s.Repo, "", s.Prefix) })
	wg.Go(func() { cached, errs[1] = g.Items(ctx, "ls-files", "-z") })
	stale, errs[2] = g.Items(ctx, "diff-files", "--name-only", "-z")
	wg.Wait()
	if err := errors.Join(errs[:]...); err != nil {
		return state{}, err
	}

	var drop, read []string
	for _, name := range cached {
		if !wanted.names[name] {
			drop = append(drop, name)
		} else if len(stale) == 0 || stale[0] != name { // both lists are in index order
			delete(wanted.names, name)
		}
		if len(stale) > 0 && stale[0] == name {
			drop, stale = append(drop, name), stale[1:]
		}
	}
	now, disk := state{ignore: wanted.ignore}, newDisk(s.Repo.Root)
	for _, name := range sortedKeys(wanted.names) {
		switch ok, err := disk.recordable(name); {
		case errors.Is(err, fs.ErrPermission):
			now.unreadable = append(now.unreadable, name)
		case err != nil:
			return state{}, err
		case ok:
			read = append(read, name)
		}
	}
	err := update(ctx, g, drop, read)
	if err == nil {
		now.tree, err = g.Line(ctx, "write-tree")
	}
	return now, err
}

// seed starts an index from the user's, so that unchanged files need not be read.
// It keeps only the entries whose blob is the file's own bytes: those that no filter
// or encoding applies to, and that are as long as the file, which rules out
// converted line ends and keywords.
func (s *store) seed(ctx context.Context, file string) error {
	if err := copyIndex(resolve(s.Repo.GitDir, "index"), file); err != nil {
		return err
	}
	g := s.raw.WithIndex(file)
	entries, err := listIndex(ctx, g)
	if err != nil {
		return err
	}
	converted, err := s.Repo.git().Items(ctx, "ls-files", "-z", "--", ":(exclude,attr:!filter !working-tree-encoding)*")
	if err != nil {
		return err
	}
	out, err := g.ReadingLines(idsOf(entries)).Output(ctx, "cat-file", "--buffer", "--batch-check=%(objectsize)")
	if err != nil {
		return err
	}
	sizes, disk, drop := strings.Split(out, "\n"), newDisk(s.Repo.Root), converted
	for i, e := range entries {
		if e.tag == tagPlain && strings.HasPrefix(e.name, s.Prefix) {
			info, _ := disk.lstat(e.name)
			if gitMode(info) == e.mode && info.Mode()&0o400 != 0 && strconv.FormatInt(info.Size(), 10) == sizes[i] {
				continue
			}
		}
		drop = append(drop, e.name)
	}
	// Writing the index settles the entries that were too recent to trust.
	return g.Reading(drop).Run(ctx, "update-index", "--force-write-index", "--force-remove", "-z", "--stdin")
}
