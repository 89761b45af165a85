package team

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
)

// Sync brings the copy up to date, and returns the pin from before.
// Wherever that needs new trust it asks trusts first, and on a no returns the
// *UntrustedError. After any error the pin holds the same commit as before.
func (s *Store) Sync(ctx context.Context, trusts func(*UntrustedError) bool) (before Pin, err error) {
	unlock, err := s.lock(ctx)
	if err != nil {
		return before, err
	}
	defer unlock()
	before, err = s.Pin()
	if untrusted, ok := errors.AsType[*UntrustedError](err); err != nil && (!ok || !trusts(untrusted)) {
		return before, err
	}
	after, err := s.advance(ctx, before, trusts)
	if err == nil {
		if err = s.save(after); err == nil {
			s.prune(before.Commit, after.Commit)
		}
		return before, err
	}
	if after = before; before.Commit != "" && ctx.Err() == nil {
		after.Failure = err.Error()
		err = errors.Join(err, s.save(after))
	}
	return before, err
}

// advance lays out the latest commit, and returns its pin.
func (s *Store) advance(ctx context.Context, old Pin, trusts func(*UntrustedError) bool) (Pin, error) {
	commit, err := s.fetch(ctx)
	if err != nil {
		return Pin{}, err
	}
	root, rewritten, err := s.lineage(ctx, old, commit)
	if err != nil {
		return Pin{}, err
	}
	if rewritten != nil && !trusts(rewritten) {
		return Pin{}, rewritten
	}
	if err := s.layOut(ctx, commit); err != nil {
		return Pin{}, fmt.Errorf("commit %.12s of %s: %w", commit, s.URL, err)
	}
	// The ref tells later fetches what is already here.
	_, err = s.git(ctx, "update-ref", "refs/trusted/last", commit)
	return Pin{URL: s.URL, Ref: s.Ref, Root: root, Commit: commit, Synced: time.Now()}, err
}

// fetch returns the commit that the team's ref is at now.
func (s *Store) fetch(ctx context.Context) (string, error) {
	if _, err := s.git(ctx, "init", "--quiet", "--bare", "--template=", "--shared=0600"); err != nil {
		return "", err
	}
	if _, err := s.git(ctx, "fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--", s.address.full, s.Ref); err != nil {
		return "", fmt.Errorf("cannot fetch %s of %s: %w", s.Ref, s.URL, err)
	}
	commit, err := s.git(ctx, "rev-parse", "--verify", "FETCH_HEAD^{commit}")
	if err != nil {
		return "", fmt.Errorf("%s of %s is not a commit with all of its history", s.Ref, s.URL)
	}
	return commit, nil
}

// lineage returns a commit's root, and an objection if its history does not carry on from the pin's.
func (s *Store) lineage(ctx context.Context, pin Pin, commit string) (root string, rewritten *UntrustedError, err error) {
	if commit == pin.Commit {
		return pin.Root, nil, nil
	}
	root, err = s.git(ctx, "rev-list", "--first-parent", "--max-parents=0", commit)
	if err != nil || pin.Commit == "" {
		return root, nil, err
	}
	history, err := s.git(ctx, "rev-list", commit)
	var sign string
	switch {
	case root != pin.Root:
		sign = fmt.Sprintf("begins at %.12s, where it began at %.12s", root, pin.Root)
	case !strings.Contains(history, pin.Commit):
		sign = fmt.Sprintf("no longer holds the trusted commit %.12s", pin.Commit)
	default:
		return root, nil, err
	}
	return root, &UntrustedError{fmt.Sprintf("the history of %s (%s) was rewritten: at %.12s it %s", s.URL, s.Ref, commit, sign), true, true}, err
}

// A Diff is what a sync would change.
type Diff struct {
	From      string       `json:"from"`
	To        string       `json:"to"`
	Rewritten bool         `json:"rewritten"`
	Files     []FileChange `json:"files"`
	Patch     string       `json:"patch"`
}

// A FileChange names a file of the team's repository.
type FileChange struct {
	Path   string `json:"path"`
	Change string `json:"change"` // "new", "changed" or "removed"
}

// Diff fetches the team's ref and compares it with the copy, which stays as it is.
func (s *Store) Diff(ctx context.Context) (*Diff, error) {
	unlock, err := s.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	pin, err := s.Pin()
	if err != nil {
		return nil, err
	}
	d := &Diff{From: pin.Commit}
	if d.To, err = s.fetch(ctx); err != nil {
		return nil, err
	}
	_, rewritten, err := s.lineage(ctx, pin, d.To)
	if d.Rewritten = rewritten != nil; err != nil {
		return nil, err
	}
	if _, err := s.list(ctx, d.To); err != nil { // for its limits
		return nil, fmt.Errorf("commit %.12s of %s: %w", d.To, s.URL, err)
	}
	if d.Files, err = s.changes(ctx, d.From, d.To); err != nil {
		return nil, err
	}
	// Without --text, one NUL would hide all of a file's changes.
	d.Patch, err = s.git(ctx, "diff-tree", "--patch", "--text", "--no-ext-diff", "--no-textconv", d.From, d.To)
	return d, err
}

func (s *Store) changes(ctx context.Context, from, to string) ([]FileChange, error) {
	out, err := s.git(ctx, "diff-tree", "-r", "-z", "--name-status", from, to)
	changes, words := []FileChange{}, map[string]string{"A": "new", "D": "removed", "M": "changed", "T": "changed"}
	for fields := strings.Split(out, "\x00"); len(fields) > 1; fields = fields[2:] {
		changes = append(changes, FileChange{fields[1], words[fields[0]]})
	}
	return changes, err
}
