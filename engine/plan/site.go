package plan

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/expression"
)

// A Site is a place where an expression stands. It tells an editor what may be read there.
type Site struct {
	// InTemplate reports whether expressions there stand between {{ and }}.
	InTemplate bool

	marker string
	reader *reader
}

// AnyItem is the step of a path that leads from a list to its items.
const AnyItem = "[]"

// SiteOf finds the expression or template of a definition that holds the marker,
// and need not parse. It returns nil if the marker is in neither.
func SiteOf(def definitions.Definition, p Params, marker string) *Site {
	c := newCompiler(p)
	c.site = &Site{marker: marker}
	if _ = c.check(def); c.site.reader == nil {
		return nil
	}
	return c.site
}

func (s *Site) notice(c *compiler, from source, in scope) {
	if s != nil && s.reader == nil && strings.Contains(from.text.Value, s.marker) {
		s.InTemplate, s.reader = from.isTemplate, &reader{compiler: c, scope: in}
	}
}

// Fields yields the names that may follow a path, with their types. Those of an empty path are the names in scope.
func (s *Site) Fields(path []string) iter.Seq2[string, *expression.Type] {
	if slices.Equal(path, []string{"stages"}) {
		return s.stages
	}
	return func(yield func(string, *expression.Type) bool) {
		if t := s.typeOf(path); t != nil {
			for _, name := range slices.Sorted(maps.Keys(t.Fields)) {
				if !yield(name, t.Fields[name]) {
					return
				}
			}
		}
	}
}

// stages yields those that can be read without a race.
func (s *Site) stages(yield func(string, *expression.Type) bool) {
	r := s.reader
	if r.scope.workflow == nil {
		return
	}
	for _, stage := range r.scope.workflow.Stages[:r.scope.workflow.Declared] {
		r.errs = nil
		r.read([]expression.Read{{Path: []string{"stages", Key(stage.Name)}}})
		if r.errs == nil && !yield(Key(stage.Name), &expression.Type{Kind: expression.Object}) {
			return
		}
	}
}

func (s *Site) typeOf(path []string) *expression.Type {
	if len(path) == 0 {
		names := types{}
		s.reader.addOthers(names)
		for name := range names {
			names[name], _ = s.reader.lookup(name)
		}
		return objectOf(names)
	}
	t := s.reader.read([]expression.Read{{Path: append(slices.Clip(path), "")}})
	for _, step := range path {
		switch {
		case t == nil:
		case step == AnyItem:
			t = t.Elem
		default:
			t = t.Fields[step]
		}
	}
	return t
}
