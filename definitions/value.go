package definitions

import "strings"

// A Value is a YAML value whose strings may be templates: a string if Text is
// set, a list, a map, or else Literal. A nil *Value is absent.
type Value struct {
	Pos           Pos
	Text          *Text
	List          []*Value
	Map           []Entry
	Literal       any // nil, bool, int or float64
	IsList, IsMap bool

	spelling Text // a scalar as it was written
	broken   bool // a problem has been reported for it, and it holds nothing
}

// An Entry is a key of a map and its value.
type Entry struct {
	Key   Text
	Value *Value
}

// Data returns the value as plain data in normal form.
func (v *Value) Data() any {
	switch {
	case v == nil:
		return nil
	case v.Text != nil:
		return v.Text.Value
	case v.IsList:
		list := make([]any, len(v.List))
		for i, item := range v.List {
			list[i] = item.Data()
		}
		return list
	case v.IsMap:
		fields := make(map[string]any, len(v.Map))
		for _, e := range v.Map {
			fields[e.Key.Value] = e.Value.Data()
		}
		return fields
	}
	return v.Literal
}

func (v *Value) isScalar() bool { return v.Text != nil || v.Literal != nil }
func (v *Value) isNull() bool   { return !v.isScalar() && !v.IsList && !v.IsMap && !v.broken }

func (v *Value) isTemplate() bool { return v.Text != nil && strings.Contains(v.Text.Value, "{{") }

// asText turns a number or a bool into the text that it was written as, so that 1.20 stays 1.20.
func (v *Value) asText() *Value {
	if v.Literal == nil {
		return v
	}
	return &Value{Pos: v.Pos, Text: &v.spelling, spelling: v.spelling}
}

// entry finds a key of a map.
func (v *Value) entry(key string) (Entry, bool) {
	for _, e := range v.Map {
		if e.Key.Value == key {
			return e, true
		}
	}
	return Entry{}, false
}

func (v *Value) has(key string) bool {
	_, ok := v.entry(key)
	return ok
}

// items returns a list's items. Nothing is an empty list, and anything else a list of one.
func (v *Value) items() []*Value {
	if v.IsList || v.isNull() {
		return v.List
	}
	return []*Value{v}
}

// describe names the value for a message.
func (v *Value) describe() string {
	if v.isNull() {
		return "empty"
	}
	if v.Literal != nil {
		return v.spelling.Value
	}
	if v.IsList {
		return "a list"
	}
	if v.IsMap {
		return "a map"
	}
	return describe(v.Data())
}
