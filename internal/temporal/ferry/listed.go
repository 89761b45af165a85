package ferry

import (
	"context"
	"slices"
	"strings"
)

// refsAtOnce keeps a command line short enough for any system.
const refsAtOnce = 200

type listedRef struct{ id, name string }

func (r Repo) listed(ctx context.Context) (refs []listedRef, err error) {
	lines, err := r.remote().Output(ctx, "ls-remote", "--", r.URL)
	for line := range strings.Lines(lines) {
		id, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
		refs = append(refs, listedRef{id, name})
	}
	return refs, err
}

// Unpushed describes the commits up to head that the remote has under no ref but fleet's.
// It asks the remote, since what a checkout remembers may be of another address.
func (r Repo) Unpushed(ctx context.Context, head string) ([]string, error) {
	refs, err := r.listed(ctx)
	if err != nil {
		return nil, err
	}
	revisions, branches := []string{head}, []string(nil)
	for _, ref := range refs {
		if !strings.HasPrefix(ref.name, "refs/fleet/") {
			revisions = append(revisions, "^"+ref.id)
		}
		if strings.HasPrefix(ref.name, "refs/heads/") {
			branches = append(branches, ref.id)
		}
	}
	lacking := func() ([]string, error) {
		return r.Git().ReadingLines(revisions).Items(ctx, "log", "-z", "--no-show-signature", "--format=%h %s", "--ignore-missing", "--stdin")
	}
	if commits, err := lacking(); len(commits) == 0 || len(branches) == 0 {
		return commits, err
	} else if err := r.fetchAll(ctx, branches); err != nil { // a branch may have gone on from head
		return nil, err
	}
	return lacking()
}

// Clear removes the shelf's refs from the remote.
func (r Repo) Clear(ctx context.Context) error {
	if err := r.ready(ctx); err != nil {
		return err
	}
	refs, err := r.listed(ctx)
	var deletions []string
	for _, ref := range refs {
		if strings.HasPrefix(ref.name, "refs/fleet/"+r.Shelf+"/") {
			deletions = append(deletions, ":"+ref.name)
		}
	}
	for some := range slices.Chunk(deletions, refsAtOnce) {
		if err := r.push(ctx, some...); err != nil {
			return err
		}
	}
	return err
}
