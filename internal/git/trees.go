package git

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
)

// The modes that git gives to entries. ModeNone is that of a name which is absent.
const (
	ModeNone       = "000000"
	ModeTree       = "040000"
	ModeFile       = "100644"
	ModeExecutable = "100755"
	ModeLink       = "120000"
	ModeSubmodule  = "160000"
)

// FileMode returns how to create an entry of a mode: as a link, or with permissions for the umask to narrow.
func FileMode(mode string) fs.FileMode {
	switch mode {
	case ModeLink:
		return fs.ModeSymlink
	case ModeExecutable:
		return 0o777
	}
	return 0o666
}

// A Change is one path that differs between two trees.
type Change struct{ Name, OldMode, OldID, Mode, ID string }

// Changes lists what differs between two trees, sorted by name.
func (c Command) Changes(ctx context.Context, from, to string) (list []Change, err error) {
	items, err := c.Items(ctx, "diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", "--end-of-options", from, to, "--")
	if err != nil {
		return nil, err
	}
	for pair := range slices.Chunk(items, 2) {
		f := strings.Fields(pair[0][1:])
		list = append(list, Change{Name: pair[1], OldMode: f[0], Mode: f[1], OldID: f[2], ID: f[3]})
	}
	return list, nil
}

// A Merge is the result of merging two trees.
type Merge struct {
	Tree string
	// Conflicts are the paths that need a decision; in Tree, a text file among
	// them holds both sides between markers. Reasons says why, in git's words.
	Conflicts, Reasons []string
	// Labels are what the markers call the two sides.
	Labels []string
}

// Merge joins the changes that two trees made to base, line by line and across
// renames. It touches no file, index or ref.
func (c Command) Merge(ctx context.Context, base, ours, theirs string) (Merge, error) {
	switch {
	case ours == base, ours == theirs:
		return Merge{Tree: theirs}, nil
	case theirs == base:
		return Merge{Tree: ours}, nil
	}
	c = c.AsFleet("AUTHOR").AsFleet("COMMITTER").Setting("merge.directoryRenames=false", "merge.renormalize=false")
	parent, err := c.Line(ctx, "commit-tree", "--no-gpg-sign", "-m", "base", base)
	sides := []string{ours, theirs}
	for i := 0; i < len(sides) && err == nil; i++ {
		sides[i], err = c.Line(ctx, "commit-tree", "--no-gpg-sign", "-m", "side", "-p", parent, sides[i])
	}
	if err != nil {
		return Merge{}, err
	}
	out, err := c.Line(ctx, "merge-tree", "--write-tree", "--name-only", "-z", sides[0], sides[1])
	files, messages, _ := strings.Cut(out, "\x00\x00")
	names := strings.Split(strings.TrimSuffix(files, "\x00"), "\x00")
	if err != nil && (!SaidNo(err) || len(names) == 1) {
		return Merge{}, err
	}
	m := Merge{Tree: names[0], Conflicts: names[1:], Labels: sides}
	for message := range strings.SplitSeq(messages, "\x00") {
		if strings.HasPrefix(message, "CONFLICT (") && strings.Contains(message, "): ") {
			m.Reasons = append(m.Reasons, strings.TrimSpace(message))
		}
	}
	return m, nil
}

// Blobs gives take the content of each blob in turn, which it must read to the
// end. At the first error it stops, and returns the index of that blob.
func (c Command) Blobs(ctx context.Context, ids []string, take func(i int, content io.Reader) error) (failed int, err error) {
	if len(ids) == 0 {
		return 0, nil
	}
	blobs, pipe := io.Pipe()
	defer blobs.Close()
	go func() {
		pipe.CloseWithError(c.ReadingLines(ids).Stream(ctx, pipe, "cat-file", "--batch=%(objectsize)"))
	}()
	reader := bufio.NewReader(blobs)
	for i := range ids {
		var size int64
		if _, err := fmt.Fscanln(reader, &size); err != nil {
			return i, fmt.Errorf("the repository lacks its content: %w", err)
		}
		if err := take(i, io.LimitReader(reader, size)); err != nil {
			return i, err
		}
		if _, err := reader.Discard(1); err != nil {
			return i, err
		}
	}
	return 0, nil
}
