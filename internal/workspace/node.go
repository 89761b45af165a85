package workspace

import (
	"bytes"
	"cmp"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"slices"
	"strings"

	"github.com/fleet/fleet/internal/git"
)

// A node is a file or a folder, as a scan found it or as an index has it.
// Later scans share a file for as long as its stamp holds.
type node struct {
	name string
	stamp
	id       string // "" for what is in no tree: an empty folder, or a file that could not be read
	contents *contents

	judged  *focus // the last that was matched against its path
	covered bool   // by that focus
}

// contents are what only a folder has.
type contents struct {
	children []*node  // sorted by name
	listed   []string // every name that it held at its stamp, sorted
}

// children and child take a nil node, or a file, for an empty folder.
func (n *node) children() []*node {
	if n == nil || n.contents == nil {
		return nil
	}
	return n.contents.children
}

func (n *node) child(name string) *node {
	children := n.children()
	if i, ok := slices.BinarySearchFunc(children, name, func(c *node, name string) int { return strings.Compare(c.name, name) }); ok {
		return children[i]
	}
	return nil
}

func byName(a, b *node) int { return strings.Compare(a.name, b.name) }

// A cursor finds names, which are asked for in order, among a folder's children.
type cursor []*node

func (c *cursor) seek(name string) *node {
	for ; len(*c) > 0 && (*c)[0].name <= name; *c = (*c)[1:] {
		if (*c)[0].name == name {
			return (*c)[0]
		}
	}
	return nil
}

func (n *node) sameAs(other *node) bool {
	return n == other || n != nil && other != nil && n.name == other.name && n.mode == other.mode && n.id == other.id
}

// restamped calls visit for each file that two scans of a folder do not share, until it returns
// false. Was is nil for a file that is new.
func restamped(path string, before, now *node, visit func(name string, was *node) bool) bool {
	file := func(n *node) *node {
		if n == nil || n.contents != nil {
			return nil
		}
		return n
	}
	pair := func(name string, a, b *node) bool {
		return a == b || (file(a) == file(b) || visit(path+name, file(a))) && restamped(path+name+"/", a, b, visit)
	}
	was, is := cursor(before.children()), cursor(now.children())
	return !slices.ContainsFunc(before.children(), func(c *node) bool { return !pair(c.name, c, is.seek(c.name)) }) &&
		!slices.ContainsFunc(now.children(), func(c *node) bool { return was.seek(c.name) == nil && !pair(c.name, nil, c) })
}

// inTree returns the children that a folder's tree holds, in git's order.
func (n *node) inTree() []*node {
	key := func(c *node) string {
		if c.mode == git.ModeTree {
			return c.name + "/"
		}
		return c.name
	}
	entries := slices.DeleteFunc(slices.Clone(n.children()), func(c *node) bool { return c.id == "" })
	if slices.ContainsFunc(entries, func(c *node) bool { return c.mode == git.ModeTree }) { // files alone are in order already
		slices.SortFunc(entries, func(a, b *node) int { return cmp.Compare(key(a), key(b)) })
	}
	return entries
}

// treeID returns the id that git gives to a tree of entries.
func treeID(idSize int, entries []*node) string {
	var tree bytes.Buffer
	tree.Grow(len(entries) * (idSize + 24))
	for _, e := range entries {
		line := append(append(append(tree.AvailableBuffer(), strings.TrimPrefix(e.mode, "0")...), ' '), e.name...)
		line, _ = hex.AppendDecode(append(line, 0), []byte(e.id))
		tree.Write(line)
	}
	sum := newHash(idSize)
	fmt.Fprintf(sum, "tree %d\x00", tree.Len())
	sum.Write(tree.Bytes())
	return hex.EncodeToString(sum.Sum(nil))
}

// newHash returns git's hash whose ids take so many bytes.
func newHash(idSize int) hash.Hash {
	if idSize == sha256.Size {
		return sha256.New()
	}
	return sha1.New()
}
