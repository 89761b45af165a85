package ferry

import (
	"context"
	"fmt"
	"strings"

	"github.com/fleet/fleet/internal/git"
)

// A Snapshot is a folder as it was. The zero Snapshot is an empty one.
type Snapshot struct {
	// Commit holds Tree, and descends from Head and from the snapshots that it was made of.
	Commit, Tree string `json:",omitempty"`
	// Crate is the commit that stands for it on the remote, where it is encrypted.
	Crate string `json:",omitempty"`
	// Head and Branch are what was checked out, if the folder is a checkout.
	Head, Branch string `json:",omitempty"`
}

// Seal gives a snapshot its Commit and its Crate.
func (r Repo) Seal(ctx context.Context, s Snapshot, earlier ...Snapshot) (_ Snapshot, err error) {
	parents, held := []string(nil), s.Head == ""
	for _, e := range earlier {
		if held = held || e.Head == s.Head; e.Commit != "" {
			parents = append(parents, e.Commit)
		}
	}
	if !held {
		parents = append(parents, s.Head)
	}
	if s.Commit, err = r.commit(ctx, "Hold the files of a run\n\nBranch: "+s.Branch, s.Tree, parents); err == nil {
		s.Crate, err = r.pack(ctx, s.Commit, earlier)
	}
	return s, err
}

// refOf returns the ref that holds a snapshot's crate, here and on the remote.
func (r Repo) refOf(s Snapshot) string { return r.ref("snapshots", s.Crate) }

// Push stores a snapshot on the remote.
func (r Repo) Push(ctx context.Context, s Snapshot) error {
	return r.push(ctx, "+"+s.Crate+":"+r.refOf(s))
}

// Fetch brings snapshots here, unless they are.
func (r Repo) Fetch(ctx context.Context, snapshots ...Snapshot) error {
	for _, s := range snapshots {
		if s.Crate == "" || r.Git().Run(ctx, "show-ref", "--quiet", "--verify", r.refOf(s)) == nil {
			continue
		} else if err := r.fetch(ctx, r.refOf(s)); err != nil {
			return err
		} else if err := once(r.GitDir+" "+s.Crate, func() error { return r.unpack(ctx, s) }); err != nil {
			return err
		}
	}
	return nil
}

// Checkout returns a snapshot, not yet pushed, of a commit with nothing changed.
func (r Repo) Checkout(ctx context.Context, commit, branch string) (Snapshot, error) {
	tree, err := r.Git().Line(ctx, "rev-parse", "--verify", "--end-of-options", commit+"^{tree}")
	if err != nil {
		return Snapshot{}, err
	}
	h, err := r.History(ctx, commit)
	if err != nil {
		return Snapshot{}, err
	}
	return r.Seal(ctx, Snapshot{Tree: tree, Head: commit, Branch: branch}, h.Pushed...)
}

// A ConflictError names the files that two snapshots changed in ways that do not go together.
type ConflictError struct{ Files []string }

func (e ConflictError) Error() string {
	return fmt.Sprintf("its changes conflict with those made meanwhile, in %.500s", strings.Join(e.Files, ", "))
}

// Merge joins two snapshots that are here. Of a folder that is no checkout, a file
// that both changed is as the later has it; in a checkout that may be a ConflictError.
func (r Repo) Merge(ctx context.Context, earlier, later Snapshot) (Snapshot, error) {
	switch {
	case earlier.Commit == "" || r.leadsTo(ctx, earlier.Commit, later.Commit):
		return later, nil
	case later.Commit == "" || r.leadsTo(ctx, later.Commit, earlier.Commit):
		return earlier, nil
	}
	merged, merger := earlier, r.Git().Setting("merge.directoryRenames=false", "merge.renormalize=false")
	if earlier.Head == "" {
		merger = merger.Setting("merge.renames=false", "merge.default=later", "merge.later.driver=cp %B %A")
	} else if later.Head != earlier.Head && r.leadsTo(ctx, earlier.Head, later.Head) {
		merged = later
	}
	names, err := merger.Items(ctx, "merge-tree", "--write-tree", "--allow-unrelated-histories", "--name-only", "--no-messages", "-z", earlier.Commit, later.Commit)
	switch conflicts := git.SaidNo(err) && len(names) > 1; {
	case conflicts && earlier.Head != "":
		return Snapshot{}, ConflictError{names[1:]}
	case err != nil && !conflicts:
		return Snapshot{}, err
	}
	merged.Tree = names[0]
	return r.Seal(ctx, merged, earlier, later)
}

func (r Repo) leadsTo(ctx context.Context, ancestor, commit string) bool {
	return commit != "" && r.Git().Run(ctx, "merge-base", "--is-ancestor", ancestor, commit) == nil
}
