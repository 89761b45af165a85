// Package glob matches the paths of a workspace. It does no I/O.
//
// Its globs are doublestar's, read as in .gitignore: one with no slash matches at any
// depth, a leading "/" or "./" ties it to the top, a trailing "/" matches only folders,
// and one that matches a folder covers all that is in it.
package glob

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

type glob struct {
	pattern           string
	anchored, folders bool
}

func parse(text string) (glob, error) {
	bare, folders := strings.CutSuffix(text, "/")
	g := glob{pattern: path.Clean("/" + bare)[1:], anchored: strings.Contains(bare, "/"), folders: folders}
	switch {
	case strings.HasPrefix(text, "!"):
		return g, fmt.Errorf(`glob %q: "!" does not exclude here; use mayEdit for exceptions, or \! for a name that starts with it`, text)
	case slices.Contains(strings.Split(text, "/"), ".."):
		return g, fmt.Errorf(`glob %q: ".." cannot be used; globs stay inside the workspace`, text)
	case text == "" || !doublestar.ValidatePattern(text):
		return g, fmt.Errorf("glob %q is empty, or has an unfinished [ ], { } or escape", text)
	case g.pattern == "": // the workspace itself
		return glob{pattern: "*"}, nil
	}
	return g, nil
}

func (g *glob) matches(subject string, isFolder bool) bool {
	return (isFolder || !g.folders) && doublestar.MatchUnvalidated(g.pattern, subject)
}

// A Set of globs remembers its verdict on each folder, which keeps matching linear. It serves one goroutine.
type Set struct {
	paths, names *sieve // the globs that are tied to the top, and the rest
	folders      map[string]bool
}

// Compile returns a Set, or the error of its first bad glob.
func Compile(texts ...string) (Set, error) {
	s := Set{paths: new(sieve), names: new(sieve), folders: map[string]bool{}}
	for _, text := range texts {
		g, err := parse(text)
		if err != nil {
			return Set{}, err
		}
		into := s.names
		if g.anchored {
			into = s.paths
		}
		for _, h := range g.hints() {
			into.add(h)
		}
	}
	return s, nil
}

// Check returns the error that Compile would give for a glob.
func Check(text string) error {
	_, err := parse(text)
	return err
}

// Covers reports whether a glob matches a file, or a folder above it.
func (s Set) Covers(name string) bool { return s.match(name, false) }

func (s Set) match(name string, isFolder bool) bool {
	slash := strings.LastIndexByte(name, '/')
	if slash >= 0 {
		covered, known := s.folders[name[:slash]]
		if !known {
			covered = s.match(name[:slash], true)
			s.folders[name[:slash]] = covered
		}
		if covered {
			return true
		}
	}
	return s.names.matches(name[slash+1:], isFolder) || s.paths.matches(name, isFolder)
}
