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
	lazy    bool // a map that does not vary, but is made when asked for: kept, it would outweigh its stage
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
		return t.known(), nil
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
	if t.lazy {
		return value.Text(t.known())
	} else if t.items == nil {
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
	if t.lazy = !t.varies && t.items == nil; !t.varies && !t.lazy {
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

// joined makes one text of parts. It is put together only when it is needed,
// since many prompts may share a large part.
func joined(parts ...*Template) *Template {
	return &Template{items: parts, joined: true, varies: true}
}
