package workspace

import (
	"slices"
	"strings"

	"github.com/fleet/fleet/internal/glob"
)

// A focus narrows a scan to the files that some globs cover. In a folder whose
// names are as they were, the others are taken from the last scan unseen.
type focus struct {
	globs []string
	set   glob.Set
}

// focusOn returns the focus for some globs, which is the last one if they are the same, and nil for none.
func focusOn(globs []string, last *focus) (*focus, error) {
	switch {
	case len(globs) == 0:
		return nil, nil
	case last != nil && slices.Equal(last.globs, globs):
		return last, nil
	}
	set, err := glob.Compile(globs...)
	return &focus{globs, set}, err
}

// mark notes on the files of a folder whether they are covered. Each is matched only once.
func (f *focus) mark(folder *node, path, prefix string) {
	for _, c := range folder.children() {
		if c.contents != nil {
			f.mark(c, path+c.name+"/", prefix)
		} else if c.judged != f {
			c.judged, c.covered = f, f.set.Covers(strings.TrimPrefix(path, prefix)+c.name)
		}
	}
}

// spares reports whether a file of the last scan need not be looked at.
func (f *focus) spares(file *node) bool {
	return f != nil && file != nil && file.judged == f && !file.covered && file.id != ""
}
