package provider

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/fleet/fleet/internal/permission"
)

// Decide puts a tool call to the Profile. It returns nil to allow it, or else the reason to give the model.
func (r Request) Decide(kind permission.Kind, path string) error {
	if rewritten(path) && (kind == permission.Write || !r.Profile.CanShell) {
		return fmt.Errorf("%q: give a plain path, with no leading ~ and no space around it", path)
	}
	return r.Profile.Decide(r.Dir, permission.Call{Kind: kind, Path: path})
}

// DecideGlob decides a search for the names under dir that match pattern.
func (r Request) DecideGlob(dir, pattern string) error {
	return cmp.Or(r.Decide(permission.Read, dir), r.Decide(permission.Read, globReach(dir, pattern)))
}

// rewritten reports whether a CLI might trim or expand path, and so use
// another file than the one decided on.
func rewritten(path string) bool {
	return strings.HasPrefix(path, "~") || path != strings.TrimFunc(path, func(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' })
}

// globReach returns the highest folder that a pattern can search from dir: its
// literal start, and one up for each ".." after that.
func globReach(dir, pattern string) string {
	base, rest := doublestar.SplitPattern(pattern)
	if dir != "" && !filepath.IsAbs(base) && !rewritten(base) {
		base = dir + "/" + base
	}
	for part := range strings.SplitSeq(rest, "/") {
		if part == ".." {
			base += "/.."
		}
	}
	return base
}
