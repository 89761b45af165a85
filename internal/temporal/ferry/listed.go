package ferry

import (
	"context"
	"slices"
	"strings"

	"github.com/fleet/fleet/internal/workspace"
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

// A History is the commits up to some head, parted by whether the remote has them under a ref that is not fleet's.
type History struct {
	// Pushed are the latest that it has, each as a snapshot that is its own crate.
	Pushed []Snapshot
	// Unpushed describes the others.
	Unpushed []string
}

// History asks the remote, since what a checkout remembers may be of another address.
func (r Repo) History(ctx context.Context, head string) (History, error) {
	refs, err := r.listed(ctx)
	if err != nil {
		return History{}, err
	}
	revisions, branches := []string{head}, []string(nil)
	for _, ref := range refs {
		if !strings.HasPrefix(ref.name, workspace.RefPrefix) {
			revisions = append(revisions, "^"+ref.id)
		}
		if strings.HasPrefix(ref.name, "refs/heads/") {
			branches = append(branches, ref.id)
		}
	}
	if h, err := r.part(ctx, revisions); err != nil || len(h.Unpushed) == 0 || len(branches) == 0 {
		return h, err
	} else if err := r.fetchAll(ctx, branches); err != nil { // a branch may have gone on from head
		return h, err
	}
	return r.part(ctx, revisions)
}

// part takes a head, and then what to leave out.
func (r Repo) part(ctx context.Context, revisions []string) (h History, err error) {
	commits, err := r.Git().ReadingLines(revisions).Items(ctx, "log", "-z", "--no-show-signature", "--boundary", "--format=%m %H %h %s", "--ignore-missing", "--stdin")
	pushed := func(id string) { h.Pushed = append(h.Pushed, Snapshot{Commit: id, Crate: id, Head: id}) }
	for _, commit := range commits {
		if fields := strings.SplitN(commit, " ", 3); fields[0] == "-" {
			pushed(fields[1])
		} else {
			h.Unpushed = append(h.Unpushed, fields[2])
		}
	}
	if len(commits) == 0 && err == nil {
		pushed(revisions[0])
	}
	return h, err
}

// Clear removes the shelf's refs from the remote.
func (r Repo) Clear(ctx context.Context) error {
	if err := r.ready(ctx); err != nil {
		return err
	}
	refs, err := r.listed(ctx)
	var deletions []string
	for _, ref := range refs {
		if strings.HasPrefix(ref.name, RefsOf(r.Shelf)+"/") {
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
