package workspace

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleet/fleet/internal/git"
)

// listing is what git tracks or does not ignore in a workspace, and the rules
// by which it ignores the rest. Some of the names may be absent from the disk.
type listing struct {
	names  map[string]bool
	ignore ignoreRules
}

// list adds the files of one repository, whose top is the folder base, and then
// of those nested in it. base and prefix are "" or end in "/".
func (s *store) list(ctx context.Context, into *listing, repo Checkout, base, prefix string) error {
	// An ignore file has its effect even when it ignores itself, so all are asked for.
	entries, err := listIndex(ctx, repo.git(), untracked(prefix, "--exclude-standard", "--exclude=!"+ignoreFile)...)
	if err != nil {
		return err
	}
	if into.names == nil {
		into.names = make(map[string]bool, len(entries))
	}
	var ignoreFiles []entry
	var nested, doubtful []string
	for _, e := range entries {
		if e.mode == git.ModeSubmodule || strings.HasSuffix(e.name, "/") {
			nested = append(nested, path.Clean(e.name))
		}
		if e.name == ignoreFile || strings.HasSuffix(e.name, "/"+ignoreFile) {
			ignoreFiles = append(ignoreFiles, e)
			if !e.tracked() {
				doubtful = append(doubtful, e.name)
			}
		}
		into.names[base+strings.TrimSuffix(e.name, "/")] = true
	}
	ignored, err := repo.ignored(ctx, doubtful)
	if err != nil {
		return err
	}
	for _, name := range ignored {
		delete(into.names, base+name)
	}
	if err := into.ignore.addRepository(ctx, repo, base, prefix, ignoreFiles); err != nil {
		return err
	}
	slices.Sort(nested)
	disk := newDisk(repo.Root)
	for _, name := range slices.Compact(nested) {
		if info, _ := disk.lstat(name); info == nil || !info.IsDir() {
			continue
		}
		inner := checkoutAt(filepath.Join(repo.Root, name))
		if inner.Root == "" {
			inner = s.unversioned(filepath.Join(repo.Root, name))
		}
		if err := s.list(ctx, into, inner, base+name+"/", ""); err != nil {
			return err
		}
	}
	return nil
}

// ignored returns those of the names that the repository's rules match.
func (c Checkout) ignored(ctx context.Context, names []string) ([]string, error) {
	if len(names) == 0 {
		return nil, nil
	}
	dotted := make([]string, len(names))
	for i, name := range names {
		dotted[i] = "./" + name // a leading colon would be pathspec magic
	}
	matched, err := c.git().Reading(dotted).Items(ctx, "check-ignore", "--no-index", "-z", "--stdin")
	for i, name := range matched {
		matched[i] = strings.TrimPrefix(name, "./")
	}
	return matched, unlessEmpty(err)
}
