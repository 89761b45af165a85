package workspace

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Rules say which files Restore puts back. Each list holds doublestar globs
// relative to the workspace, read as in .gitignore: a glob with no slash matches at
// any depth, a leading "/" or "./" ties it to the top, a trailing "/" matches only
// folders, and a glob that matches a folder covers all that is in it.
type Rules struct {
	Protect []string
	MayEdit []string // protected files that may be added, changed or deleted
	MayAdd  []string // protected files that may only be added
}

// CheckGlob returns the error that Restore would give for a glob in Rules.
func CheckGlob(text string) error {
	_, err := parseGlob(text)
	return err
}

type glob struct {
	pattern           string
	anchored, folders bool
}

func parseGlob(text string) (glob, error) {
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

// globSet remembers its verdict on each folder, which keeps matching linear.
type globSet struct {
	globs   []glob
	folders map[string]bool
}

func (s globSet) covers(name string) bool { return s.match(name, false) }

func (s globSet) match(name string, isFolder bool) bool {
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
	return slices.ContainsFunc(s.globs, func(g glob) bool {
		subject := name[slash+1:]
		if g.anchored {
			subject = name
		}
		return (isFolder || !g.folders) && doublestar.MatchUnvalidated(g.pattern, subject)
	})
}

// policy is Rules made ready to match.
type policy struct{ protect, mayEdit, mayAdd globSet }

func (r Rules) compile() (policy, error) {
	var sets [3]globSet
	for i, texts := range [][]string{r.Protect, r.MayEdit, r.MayAdd} {
		sets[i].folders = map[string]bool{}
		for _, text := range texts {
			g, err := parseGlob(text)
			if err != nil {
				return policy{}, err
			}
			sets[i].globs = append(sets[i].globs, g)
		}
	}
	return policy{protect: sets[0], mayEdit: sets[1], mayAdd: sets[2]}, nil
}

// forbids reports whether a file may not be added, if it is new, or else changed.
func (p policy) forbids(name string, isNew bool) bool {
	return p.protect.covers(name) && !p.mayEdit.covers(name) && (!isNew || !p.mayAdd.covers(name))
}
