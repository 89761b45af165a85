package workspace

import (
	"cmp"

	"github.com/fleet/fleet/internal/glob"
)

// Rules say which files Restore puts back. Each list holds globs, as package glob reads them, relative to the workspace.
type Rules struct {
	Protect []string
	MayEdit []string // protected files that may be added, changed or deleted
	MayAdd  []string // protected files that may only be added
}

// policy is Rules made ready to match.
type policy struct{ protect, mayEdit, mayAdd glob.Set }

func (r Rules) compile() (p policy, err error) {
	var errs [3]error
	p.protect, errs[0] = glob.Compile(r.Protect...)
	p.mayEdit, errs[1] = glob.Compile(r.MayEdit...)
	p.mayAdd, errs[2] = glob.Compile(r.MayAdd...)
	return p, cmp.Or(errs[:]...)
}

// forbids reports whether a file may not be added, if it is new, or else changed.
func (p policy) forbids(name string, isNew bool) bool {
	return p.protect.Covers(name) && !p.mayEdit.Covers(name) && (!isNew || !p.mayAdd.Covers(name))
}
