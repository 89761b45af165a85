package expression

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/expr-lang/expr/vm/runtime"

	"github.com/fleet/fleet/engine/value"
)

// function is called by a rewritten tree. As in expr's own functions, an
// argument of the wrong type may panic: the virtual machine makes that an error.
type function func(m *meter, args []any) (any, error)

// replacement returns the function that stands in for one of expr's, if any.
func replacement(name string) function {
	switch name {
	case "keys":
		return inKeyOrder(name, func(key, _ any) any { return key })
	case "values":
		return inKeyOrder(name, func(_, field any) any { return field })
	case "toPairs":
		return inKeyOrder(name, func(key, field any) any { return []any{key, field} })
	case "string":
		return toText
	case "toJSON":
		return toJSON
	case "fromJSON":
		return fromJSON
	case "quote":
		return quote
	case "unquote":
		return unquote
	case "uniq":
		return uniq
	case "repeat":
		return repeat
	}
	return nil
}

func inKeyOrder(name string, pick func(key, field any) any) function {
	return func(m *meter, args []any) (any, error) {
		object := reflect.ValueOf(args[0])
		if object.Kind() != reflect.Map {
			return nil, fmt.Errorf("%s() needs an object, got %T", name, args[0])
		}
		keys := object.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return compareKeys(a.Interface(), b.Interface()) })
		list := make([]any, len(keys))
		for i, key := range keys {
			list[i] = pick(key.Interface(), object.MapIndex(key).Interface())
		}
		return list, m.addItems(len(list))
	}
}

// compareKeys puts numbers first, by size, and then the rest, by text.
func compareKeys(a, b any) int {
	aIsNumber, bIsNumber := numeric(TypeOf(a).kind()), numeric(TypeOf(b).kind())
	switch {
	case aIsNumber && bIsNumber && runtime.ToFloat64(a) != runtime.ToFloat64(b):
		return cmp.Compare(runtime.ToFloat64(a), runtime.ToFloat64(b))
	case aIsNumber && !bIsNumber:
		return -1
	case bIsNumber && !aIsNumber:
		return 1
	}
	return cmp.Compare(value.Text(a), value.Text(b))
}

func toText(m *meter, args []any) (any, error) {
	data, err := m.copy(args[0])
	return value.Text(data), err
}

func toJSON(m *meter, args []any) (any, error) {
	data, err := m.copy(args[0])
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err = encoder.Encode(data)
	return strings.TrimSuffix(out.String(), "\n"), err
}

func fromJSON(m *meter, args []any) (any, error) {
	data, err := value.ParseJSON([]byte(args[0].(string)))
	if err != nil {
		return nil, fmt.Errorf("fromJSON() got text that is not JSON: %w", err)
	}
	return data, m.weigh(data, 0)
}

// uniq takes linear time, where expr's is quadratic for all but strings.
func uniq(m *meter, args []any) (any, error) {
	list, ok := args[0].([]any)
	if !ok {
		return nil, fmt.Errorf("uniq() needs a list, got %T", args[0])
	}
	type encoded string
	seen, kept := map[any]bool{}, []any{}
	for _, item := range list {
		key := item
		if item != nil && !reflect.TypeOf(item).Comparable() {
			data, err := m.copy(item)
			if err != nil {
				return nil, err
			}
			key = encoded(value.Text(data))
		}
		if !seen[key] {
			seen[key], kept = true, append(kept, item)
		}
	}
	return kept, m.addItems(len(kept))
}

// repeat is bound by size alone, where expr's stops at a million copies.
func repeat(m *meter, args []any) (any, error) {
	text, count := args[0].(string), args[1].(int)
	if count < 0 {
		return nil, fmt.Errorf("repeat() needs a count of 0 or more, got %d", count)
	}
	if m.bytes += len(text) * min(count, maxBytes+1); m.bytes > maxBytes {
		return nil, tooManyBytes()
	}
	return strings.Repeat(text, count), nil
}

func numbersBetween(m *meter, args []any) (any, error) {
	first, last := args[0].(int), args[1].(int)
	if last < first {
		return []any{}, nil
	}
	count := int(min(uint(last-first), maxItems)) + 1
	if err := m.addItems(count); err != nil {
		return nil, err
	}
	list := make([]any, count)
	for i := range list {
		list[i] = first + i
	}
	return list, nil
}

func divide(_ *meter, args []any) (any, error) {
	if args[1] == 0 {
		return nil, errors.New("division by zero")
	}
	return whole(runtime.Divide(args[0], args[1]))
}
