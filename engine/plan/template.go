package plan

import (
	"fmt"
	"strings"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/expression"
	"github.com/fleet/fleet/engine/value"
)

// A Template is a compiled YAML value: a constant, an expression, or a list,
// map or text made of templates. A nil Template yields nil.
type Template struct {
	pos      definitions.Pos
	typ      *expression.Type
	varies   bool
	constant any // its value, unless it varies
	form     *form

	program *expression.Program
	items   []*Template
	joined  bool // the items are parts of one text
	fields  []Field
}

// A Field is an entry of a map of templates.
type Field struct {
	Key   string
	Value *Template
}

// A Scope gives the names that an expression reads their values.
type Scope func(reads []expression.Read) (map[string]any, error)

// Constant reports whether the template yields the same in every scope.
func (t *Template) Constant() bool { return t == nil || !t.varies }

// Eval returns the template's value, which the caller must not change.
func (t *Template) Eval(scope Scope) (any, error) {
	if t == nil {
		return nil, nil
	}
	if !t.varies {
		return t.constant, nil
	}
	data, err := t.compute(scope)
	if err == nil {
		data, err = t.form.apply(data)
	}
	if _, placed := err.(placedError); err != nil && !placed { //nolint:errorlint // only Eval makes one, and never wraps it
		err = placedError(fmt.Sprintf("%s:%d:%d: %v", t.pos.File.Path, t.pos.Line, t.pos.Column, err))
	}
	return data, err
}

type placedError string

func (e placedError) Error() string { return string(e) }

func (t *Template) compute(scope Scope) (_ any, err error) {
	if t.program != nil {
		names, err := scope(t.program.Reads())
		if err != nil {
			return nil, err
		}
		return t.program.Eval(names)
	}
	if t.items == nil {
		fields := make(map[string]any, len(t.fields))
		for _, f := range t.fields {
			if fields[f.Key], err = f.Value.Eval(scope); err != nil {
				return nil, err
			}
		}
		return fields, nil
	}
	items := make([]any, len(t.items))
	for i, item := range t.items {
		if items[i], err = item.Eval(scope); err != nil {
			return nil, err
		}
	}
	if !t.joined {
		return items, nil
	}
	var text strings.Builder
	for _, item := range items {
		text.WriteString(value.Text(item))
	}
	return text.String(), nil
}

// Source returns a map's field as it was written, with its expressions unevaluated.
func (t *Template) Source(key string) string {
	for _, f := range t.Fields() {
		if f.Key == key {
			return f.Value.source()
		}
	}
	return ""
}

// Fields returns the entries of a map.
func (t *Template) Fields() []Field {
	if t == nil {
		return nil
	}
	return t.fields
}

func (t *Template) source() string {
	var text strings.Builder
	for _, item := range t.items {
		text.WriteString(item.source())
	}
	if t.items == nil {
		return value.Text(t.constant)
	}
	return text.String()
}

func literal(data any) *Template { return &Template{constant: data, typ: expression.TypeOf(data)} }

// fold finishes a list, map or text: if no part varies, neither does the whole.
func (t *Template) fold() *Template {
	for _, item := range t.items {
		t.varies = t.varies || item.varies
	}
	for _, f := range t.fields {
		t.varies = t.varies || f.Value.varies
	}
	if !t.varies {
		t.constant, _ = t.compute(nil) // constants cannot fail
	}
	return t
}

// object makes a map of the fields that are present, or nil if none is.
func object(fields ...Field) *Template {
	var present []Field
	for _, f := range fields {
		if f.Value != nil {
			present = append(present, f)
		}
	}
	if present == nil {
		return nil
	}
	return (&Template{fields: present}).fold()
}

func joined(parts ...*Template) *Template {
	return (&Template{items: parts, joined: true}).fold()
}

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
		t = &Template{items: make([]*Template, len(v.List)), typ: &expression.Type{Kind: expression.List}}
		for i, item := range v.List {
			t.items[i] = c.value(item, in, nil)
		}
		t.fold()
	default:
		t = literal(v.Literal)
	}
	return c.shape(t, v.Pos, f)
}

func (c *compiler) entries(entries []definitions.Entry, in scope, f *form) *Template {
	t := &Template{typ: &expression.Type{Kind: expression.Object, Fields: make(map[string]*expression.Type, len(entries))}}
	for _, e := range entries {
		field := c.value(e.Value, in, f)
		if field == nil {
			field = literal(nil)
		}
		t.fields = append(t.fields, Field{e.Key.Value, field})
		t.typ.Fields[e.Key.Value] = field.typ
	}
	return t.fold()
}

func (c *compiler) text(text definitions.Text, in scope, f *form) *Template {
	if !strings.Contains(text.Value, "{{") {
		return c.shape(literal(text.Value), text.Pos, f)
	}
	return c.program(expression.ParseTemplate, text, in, f)
}

func (c *compiler) condition(text definitions.Text, in scope) *Template {
	return c.expression(text, in, asBool)
}

func (c *compiler) expression(text definitions.Text, in scope, f *form) *Template {
	if text.Pos.File == nil {
		return nil
	}
	return c.program(expression.Parse, text, in, f)
}

func (c *compiler) program(parse func(string) (*expression.Program, []expression.Error), text definitions.Text, in scope, f *form) *Template {
	t := &Template{varies: true, constant: text.Value}
	program, errs := parse(text.Value)
	if len(errs) == 0 {
		t.program = program
		if names := c.names(program, text, in); !c.Unchecked {
			t.typ, errs = program.Check(names)
		}
	}
	for _, e := range errs {
		c.problems.Errorf(text.At(e.Offset), "%s", e.Message)
	}
	return c.shape(t, text.Pos, f)
}

// shape gives a template its form, and checks now what can be checked now.
func (c *compiler) shape(t *Template, pos definitions.Pos, f *form) *Template {
	t.pos, t.form = pos, f
	if f == nil {
		return t
	}
	if !t.varies {
		var err error
		if t.constant, err = f.apply(t.constant); err != nil {
			c.problems.Errorf(pos, "%v", err)
		}
	} else if f.kind != expression.Any && !t.typ.Fits(f.kind) {
		c.problems.Errorf(pos, "this must be %s, and is %s", f.name, t.typ)
	}
	return t
}
