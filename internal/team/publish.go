package team

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/fleet/fleet/internal/git"
)

// A Publication is a branch that offers a parcel to the team.
type Publication struct {
	// Branch and Commit are "" if the team already has all of it.
	Branch string       `json:"branch"`
	Commit string       `json:"commit"`
	Pushed bool         `json:"pushed"` // false if the branch was already there
	Files  []FileChange `json:"files"`
}

// Publish pushes one commit, on top of base, to a branch that is named for its
// content. It never pushes to a branch that exists, such as the team's own.
func (s *Store) Publish(ctx context.Context, base string, parcel *Parcel) (*Publication, error) {
	unlock, err := s.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	tree, err := s.treeWith(ctx, base, parcel)
	if err != nil {
		return nil, err
	}
	p := &Publication{}
	if p.Files, err = s.changes(ctx, base, tree); err != nil || len(p.Files) == 0 {
		return p, err
	}
	p.Branch = fmt.Sprintf("publish/%s-%s-%.8s", parcel.Kind, strings.ReplaceAll(parcel.Name, ".", "-"), tree)
	ref := "refs/heads/" + p.Branch
	existing, err := s.git(ctx, "ls-remote", "--", s.address.full, ref)
	if p.Commit, _, _ = strings.Cut(existing, "\t"); err != nil || p.Commit != "" {
		return p, err
	}
	if p.Commit, err = s.git(ctx, "commit-tree", "-p", base, "-m", fmt.Sprintf("Publish the %s %s", parcel.Kind, parcel.Name), tree); err != nil {
		return nil, err
	}
	push := []string{"push", "--quiet", "--no-follow-tags", "--recurse-submodules=no"}
	if s.address.local { // its side of the push runs here, as the user
		push = append(push, "--receive-pack=git "+shellquote.Join(git.Inert...)+" receive-pack")
	}
	_, err = s.git(ctx, append(push, "--", s.address.full, p.Commit+":"+ref)...)
	p.Pushed = err == nil
	return p, err
}

// treeWith writes the tree of a commit with a parcel laid over it.
func (s *Store) treeWith(ctx context.Context, base string, parcel *Parcel) (string, error) {
	scratch, err := os.MkdirTemp(s.Dir(""), ".index-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	var edits strings.Builder
	for _, path := range parcel.Replaced {
		fmt.Fprintf(&edits, "0 %s\t%s\x00", strings.Repeat("0", len(base)), path)
	}
	for path, text := range parcel.Files {
		hash := s.repository()
		hash.Input = text
		id, err := hash.Line(ctx, "hash-object", "-w", "--no-filters", "--stdin")
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&edits, "100644 %s\t%s\x00", id, path)
	}
	index := s.repository().WithIndex(filepath.Join(scratch, "index"))
	if err := index.Run(ctx, "read-tree", base); err != nil {
		return "", err
	}
	index.Input = edits.String()
	if err := index.Run(ctx, "update-index", "-z", "--index-info"); err != nil {
		return "", err
	}
	return index.Line(ctx, "write-tree")
}
