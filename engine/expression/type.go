package expression

import (
	"maps"
	"slices"
)

// Kind is the outer shape of a value.
type Kind int

// The kinds of data. Any stands for a kind that is not known.
const (
	Any Kind = iota
	Nil
	Bool
	Int
	Number
	String
	List
	Object
)

// String names the kind for messages.
func (k Kind) String() string {
	return [...]string{"any", "nil", "bool", "int", "number", "string", "list", "object"}[k]
}

// Type is what is known of a value before a run. A nil *Type is Any, and a
// value of any type may be nil. Types are shared: never change one.
type Type struct {
	Kind   Kind
	Elem   *Type            // a List's items, or the other fields of an Open Object
	Fields map[string]*Type // of an Object
	Open   bool             // other fields may exist
	Enum   []any            // if not empty, the only values but nil
	Advice string           // what to tell whoever reads a field that it lacks
}

var (
	nilType    = &Type{Kind: Nil}
	boolType   = &Type{Kind: Bool}
	intType    = &Type{Kind: Int}
	numberType = &Type{Kind: Number}
	stringType = &Type{Kind: String}
)

func listOf(item *Type) *Type { return &Type{Kind: List, Elem: item} }

func mapOf(field *Type) *Type { return &Type{Kind: Object, Open: true, Elem: field} }

// TypeOf returns the type of data in normal form.
func TypeOf(data any) *Type {
	switch data := data.(type) {
	case nil:
		return nilType
	case bool:
		return boolType
	case int:
		return intType
	case float64:
		return numberType
	case string:
		return stringType
	case []any:
		if len(data) == 0 {
			return listOf(nil)
		}
		item := nilType
		for _, each := range data {
			item = join(item, TypeOf(each))
		}
		return listOf(item)
	case map[string]any:
		fields := make(map[string]*Type, len(data))
		for name, field := range data {
			fields[name] = TypeOf(field)
		}
		return &Type{Kind: Object, Fields: fields}
	}
	return nil
}

// String names the type for messages: "int", "list of string".
func (t *Type) String() string {
	if t.kind() == List && t.Elem.known() {
		return "list of " + t.Elem.kind().String()
	}
	return t.kind().String()
}

// Fits reports whether a value of t could be of the kind wanted. An Int is a
// Number, and a Number may be whole.
func (t *Type) Fits(want Kind) bool {
	have := t.kind()
	return have == want || have == Any || want == Any || want == Nil || numeric(have) && numeric(want)
}

func numeric(k Kind) bool { return k == Int || k == Number }

func (t *Type) kind() Kind {
	if t == nil {
		return Any
	}
	return t.Kind
}

// known reports whether t says enough for a use of it to be refused.
func (t *Type) known() bool { return t.kind() > Nil }

// item is the type of a list's items.
func (t *Type) item() *Type {
	if t.kind() != List {
		return nil
	}
	return t.Elem
}

// anyField is the type of a field of an object whose name is not known.
func (t *Type) anyField() *Type {
	if t.kind() != Object || len(t.Fields) > joinLimit {
		return nil
	}
	field := t.otherField()
	for _, name := range slices.Sorted(maps.Keys(t.Fields)) {
		field = join(field, t.Fields[name])
	}
	return field
}

// otherField is the type of the fields that an object does not list.
func (t *Type) otherField() *Type {
	if t.Open {
		return t.Elem
	}
	return nilType
}

// joinLimit is how many fields and enum values a join looks at before it settles for Any.
const joinLimit = 256

// Join returns a type that covers the values of all the types.
func Join(types ...*Type) *Type {
	all := nilType
	for _, t := range types {
		all = join(all, t)
	}
	return all
}

// join returns a type that covers the values of both a and b.
func join(a, b *Type) *Type {
	allowance := joinLimit
	return joinWithin(a, b, &allowance)
}

func joinWithin(a, b *Type, allowance *int) *Type {
	switch {
	case a == b || b.kind() == Nil:
		return a
	case a.kind() == Nil:
		return b
	case a.kind() == Any || b.kind() == Any || !a.Fits(b.Kind):
		return nil
	}
	if *allowance -= 1 + len(a.Fields) + len(b.Fields) + len(a.Enum) + len(b.Enum); *allowance < 0 {
		return nil
	}
	both := &Type{Kind: max(a.Kind, b.Kind), Open: a.Open || b.Open}
	if a.Advice == b.Advice {
		both.Advice = a.Advice
	}
	if len(a.Enum) > 0 && len(b.Enum) > 0 {
		both.Enum = slices.Concat(a.Enum, b.Enum)
	}
	switch both.Kind {
	case List:
		both.Elem = joinWithin(a.Elem, b.Elem, allowance)
	case Object:
		both.Fields = map[string]*Type{}
		maps.Copy(both.Fields, a.Fields)
		maps.Copy(both.Fields, b.Fields)
		for _, name := range slices.Sorted(maps.Keys(both.Fields)) {
			both.Fields[name] = joinWithin(a.field(name), b.field(name), allowance)
		}
		if both.Open {
			both.Elem = joinWithin(a.otherField(), b.otherField(), allowance)
		}
	}
	return both
}

func (t *Type) field(name string) *Type {
	if field, listed := t.Fields[name]; listed {
		return field
	}
	return t.otherField()
}
