package definitions

import (
	"cmp"

	"github.com/google/jsonschema-go/jsonschema"
)

// A Param is an input of a workflow or a gate.
type Param struct {
	Name                 Text
	Type                 string // "string", "int", "number", "bool", "list" or "any"
	Default              any    // nil if it has none
	Required, Positional bool
	Enum                 []any // for a list, what its items may be
	Min, Max             *float64
	Description          string
	// PersonOnly marks one that no agent may give when it starts the workflow.
	PersonOnly bool
	// NamesGates marks a list whose type was written "gates".
	NamesGates bool
}

// Key is the param's name as expressions write it, with _ for -.
func (p *Param) Key() string { return identifier(p.Name.Value) }

// Params is a list of params in the order declared.
type Params []*Param

// A paramDraft holds the keys that can be read only once the type is known.
type paramDraft struct {
	Param
	fallback *Value
	enum     []*Value
}

func params() form[Params] {
	type P = paramDraft
	asWritten := form[*Value]{func(_ *reader, e Entry) *Value { return e.Value }, data().schema}
	keys := table[P]{
		field("type", oneOf("string", "int", "number", "bool", "list", "gates", "any"), func(p *P) *string { return &p.Type }, "What the param holds. By default string."),
		field("description", prose(), func(p *P) *string { return &p.Description }, "What it means, for --help."),
		field("default", asWritten, func(p *P) **Value { return &p.fallback }, "Its value when none is given."),
		field("required", boolean(), func(p *P) *bool { return &p.Required }, "Whether a value must be given."),
		field("positional", boolean(), func(p *P) *bool { return &p.Positional }, "Whether it may be given with no flag."),
		field("personOnly", boolean(), func(p *P) *bool { return &p.PersonOnly }, "Whether an agent that starts the workflow is refused it."),
		field("enum", listOf(asWritten), func(p *P) *[]*Value { return &p.enum }, "The values that it, or each item of a list, may have."),
		field("min", bound(), func(p *P) **float64 { return &p.Min }, "The least that a number may be."),
		field("max", bound(), func(p *P) **float64 { return &p.Max }, "The most that a number may be."),
	}
	return form[Params]{func(r *reader, e Entry) (list Params) {
		names := nameSet{}
		for _, declared := range r.entries(e) {
			if p := r.param(keys, declared); r.checkName(p.Name, "a param", identifierMarks) && names.add(r, p.Name, "param") {
				list = append(list, p)
			}
		}
		return list
	}, func() *jsonschema.Schema {
		s := entries().schema()
		s.AdditionalProperties = anyOf(keys.schema(), types("null")())
		return s
	}}
}

func bound() form[*float64] {
	return form[*float64]{func(r *reader, e Entry) *float64 {
		if n, ok := toFloat(e.Value.Literal); ok {
			return &n
		}
		r.mustBe(e, "a number")
		return nil
	}, types("number")}
}

func (r *reader) param(keys table[paramDraft], e Entry) *Param {
	v, draft := e.Value, &paramDraft{Param: Param{Name: e.Key}}
	p := &draft.Param
	known := v.isNull() || !v.broken && keys.fill(r, "a param", v, draft)
	if p.Type == "" && (!known || v.has("type")) {
		p.Type = "any" // the type is in doubt, and must cause no further errors
		return p
	}
	if p.Type = cmp.Or(p.Type, "string"); p.Type == "gates" {
		p.Type, p.NamesGates = "list", true
	}
	for _, e := range v.Map {
		switch key := e.Key.Value; {
		case (key == "min" || key == "max") && p.Type != "int" && p.Type != "number":
			r.Errorf(e.Key.Pos, `%q does nothing unless "type" is "int" or "number"`, key)
			p.Min, p.Max = nil, nil
		case key == "max" && p.Min != nil && p.Max != nil && *p.Max < *p.Min:
			r.Errorf(e.Value.Pos, `"max" is less than "min"`)
		case key == "enum" && !e.Value.broken && len(e.Value.items()) == 0:
			r.Errorf(e.Key.Pos, `"enum" is empty`)
		case key == "default" && p.Required && !e.Value.isNull():
			r.Errorf(e.Key.Pos, `"default" does nothing on a required param`)
		case key == "default" && !v.has("type") && e.Value.Literal != nil:
			r.Warnf(e.Value.Pos, `this default is read as text; give the param a "type", or put the default in quotes`)
		}
	}
	r.readEnum(p, draft.enum)
	if fallback := draft.fallback; fallback != nil && !fallback.isNull() {
		p.Default = p.literal(fallback)
		if fault := p.fault(p.Default); fault != "" {
			r.Errorf(fallback.Pos, "the default of %q %s", p.Name.Value, fault)
		}
	}
	return p
}

func (r *reader) readEnum(p *Param, choices []*Value) {
	var enum []any
	for _, choice := range choices {
		if p.Type == "list" {
			enum = append(enum, choice.Data())
			continue
		}
		enum = append(enum, p.literal(choice))
		if fault := p.fault(p.literal(choice)); fault != "" {
			r.Errorf(choice.Pos, "each choice of %q %s", p.Name.Value, fault)
		}
	}
	p.Enum = enum
}

// literal reads a value that the file gives for the param.
func (p *Param) literal(v *Value) any {
	switch {
	case p.Type == "string":
		return v.asText().Data()
	case p.Type == "list" && v.isScalar():
		return []any{v.Data()}
	}
	return v.Data()
}
