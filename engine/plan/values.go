package plan

import (
	"slices"
	"strings"
	"unicode"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/expression"
)

const (
	// maxHinted is how many problems get a hint that takes a search to find.
	maxHinted = 50
	// maxPerText is how many errors of one text are shown. Placing each takes a pass over it.
	maxPerText = 100
)

func (c *compiler) value(v *definitions.Value, in scope, f *form) *Template {
	var t *Template
	switch {
	case v == nil:
		return nil
	case v.Text != nil:
		return c.text(*v.Text, in, f)
	case v.IsMap:
		t = c.entries(v.Map, in, nil)
	case v.IsList:
		before := len(c.problems)
		if t = c.list(v.List, in, f); len(c.problems) > before {
			f = nil // its items have had their errors
		}
	default:
		t = literal(v.Literal)
	}
	return c.shape(t, v.Pos, f)
}

func (c *compiler) list(items []*definitions.Value, in scope, f *form) *Template {
	t := &Template{items: make([]*Template, len(items)), typ: &expression.Type{Kind: expression.List}}
	if f != nil {
		f = f.item
	}
	each := make([]*expression.Type, len(items))
	for i, item := range items {
		t.items[i] = c.value(item, in, f)
		each[i] = t.items[i].typ
	}
	if len(items) > 0 {
		t.typ.Elem = expression.Join(each...)
	}
	return t.fold()
}

func (c *compiler) entries(entries []definitions.Entry, in scope, f *form) *Template {
	t := &Template{fields: make([]Field, len(entries))}
	for i, e := range entries {
		t.fields[i] = Field{e.Key.Value, c.value(e.Value, in, f)}
	}
	t.typ = c.mapType(entries, func(i int) *expression.Type { return t.fields[i].Value.typ })
	return t.fold()
}

// mapType returns the type of a map, given that of each entry. A large workflow repeats
// a few shapes, so a map shares the type of the last that began with its key, if that fits.
func (c *compiler) mapType(entries []definitions.Entry, typeAt func(int) *expression.Type) *expression.Type {
	if len(entries) == 0 {
		return objectOf(types{})
	}
	t := c.mapTypes[entries[0].Key.Value]
	fits := t != nil && len(t.Fields) == len(entries)
	for i := 0; fits && i < len(entries); i++ {
		field, has := t.Fields[entries[i].Key.Value]
		fits = has && field == typeAt(i)
	}
	if !fits {
		t = objectOf(make(types, len(entries)))
		for i, e := range entries {
			t.Fields[e.Key.Value] = typeAt(i)
		}
		c.mapTypes[entries[0].Key.Value] = t
	}
	return t
}

func (c *compiler) text(text definitions.Text, in scope, f *form) *Template {
	if !strings.Contains(text.Value, "{{") {
		return c.shape(literal(text.Value), text.Pos, f)
	}
	return c.program(source{text, true}, in, f)
}

func (c *compiler) condition(text definitions.Text, in scope) *Template {
	return c.expression(text, in, asBool)
}

func (c *compiler) expression(text definitions.Text, in scope, f *form) *Template {
	if !given(text) {
		return nil
	}
	return c.program(source{text, false}, in, f)
}

// A source is the text of an expression or a template.
type source struct {
	text       definitions.Text
	isTemplate bool
}

func (s source) parse() (*expression.Program, []expression.Error) {
	if s.isTemplate {
		return expression.ParseTemplate(s.text.Value)
	}
	return expression.Parse(s.text.Value)
}

func (c *compiler) program(from source, in scope, f *form) *Template {
	c.site.notice(c, from, in)
	var program *expression.Program
	var errs []expression.Error
	if in.shared {
		program = remember(c.Cache, from, func() *expression.Program {
			program, _ := from.parse()
			return program
		})
	}
	if program == nil {
		program, errs = from.parse()
	}
	text := from.text
	t := &Template{varies: true, constant: text.Value, program: program}
	if errs == nil {
		r := reader{compiler: c, scope: in, source: text.Value, tests: !from.isTemplate}
		if names := r.read(program.Reads()); !c.Unchecked {
			t.typ, errs = program.Check(names)
		} else if c.hasIntake {
			t.typ, _ = program.Check(names)
		}
		if errs = append(errs, r.errs...); errs == nil && r.warning.Message != "" {
			c.problems.Warnf(text.At(r.warning.Offset), "%s", r.warning.Message)
		}
	}
	if errs != nil {
		t.typ = nil
		c.report(text, errs)
	}
	return c.shape(t, text.Pos, f)
}

// report places the errors of a text.
func (c *compiler) report(text definitions.Text, errs []expression.Error) {
	slices.SortStableFunc(errs, func(a, b expression.Error) int { return a.Offset - b.Offset })
	for i, e := range errs {
		if i == maxPerText {
			c.problems.Errorf(text.At(e.Offset), "this text has too many errors; %d from here on are not shown", len(errs)-i)
			return
		}
		e = blameHyphen(text.Value, e)
		c.problems.Errorf(text.At(e.Offset), "%s", e.Message)
	}
}

// blameHyphen makes one and the same error of all those that come of stages.a-b.
func blameHyphen(source string, e expression.Error) expression.Error {
	inName := func(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) || c == '_' || c == '-' }
	start := len(strings.TrimRightFunc(source[:e.Offset], func(c rune) bool { return inName(c) || c == '.' }))
	rest, ok := strings.CutPrefix(source[start:], "stages.")
	if name := strings.TrimSuffix(rest, strings.TrimLeftFunc(rest, inName)); ok && strings.Contains(name, "-") {
		return expression.Error{Offset: start + len("stages."), Message: name + " reads as a subtraction; a - in a name is written _, as in " + Key(name)}
	}
	return e
}

// shape gives a template its form, and checks now what can be checked now.
func (c *compiler) shape(t *Template, pos definitions.Pos, f *form) *Template {
	t.pos, t.form = pos, f
	if t.typ != nil && t.typ.Kind == expression.Nil && (f == nil || !f.strict) {
		t.typ = nil // nil says nothing of what it stands for
	}
	switch {
	case f == nil:
	case !t.varies:
		var err error
		if t.constant, err = f.apply(t.known()); err != nil {
			c.predict(pos, "%v", err)
		}
		t.lazy = false
	case !t.typ.Fits(f.kind):
		c.predict(pos, "this must be %s, and is %s%s", f.name, t.typ, f.advice[t.typ.Kind])
	}
	return t
}

// known returns the value of a template that does not vary, and else nil.
func (t *Template) known() any {
	if t == nil || t.varies {
		return nil
	} else if t.lazy {
		fields, _ := t.compute(nil) // constants cannot fail
		return fields
	}
	return t.constant
}
