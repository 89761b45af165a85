package expression

import (
	"errors"
	"fmt"
	"math"
	"reflect"

	"github.com/fleet/fleet/engine/value"
)

// settle makes a whole number an int.
func settle(_ *meter, args []any) (any, error) {
	switch number := args[0].(type) {
	case float64:
		return whole(number)
	case int64: // from a method of a date or a duration
		return int(number), nil
	}
	return args[0], nil
}

// exactly does arithmetic, in floats where ints would wrap round.
func exactly(operate func(a, b any) any) function {
	return func(m *meter, args []any) (any, error) {
		a, aIsInt := args[0].(int)
		b, bIsInt := args[1].(int)
		if aIsInt && bIsInt {
			if rough := operate(float64(a), float64(b)).(float64); math.Abs(rough) >= math.MaxInt64 {
				return rough, nil
			}
		}
		return settle(m, []any{operate(args[0], args[1])})
	}
}

func whole(number float64) (any, error) { return value.Normalize(number) }

// made meters a new list or object, and gives it the Go type of normal form.
func made(m *meter, args []any) (any, error) {
	v := reflect.ValueOf(args[0])
	if err := m.addItems(v.Len()); err != nil {
		return nil, err
	}
	switch data := args[0].(type) {
	case map[string]any:
		return data, nil
	case []any:
		if data == nil {
			return []any{}, nil // a nil slice would count as nil
		}
		return data, nil
	}
	if v.Kind() == reflect.Map {
		return settleKeys(v)
	}
	return value.Normalize(args[0])
}

// settleKeys converts the result of groupBy, fromPairs or merge. Keys that are
// not strings stay as they are until the end, so that groups[true] works.
func settleKeys(object reflect.Value) (any, error) {
	byKey, byText := map[any]any{}, map[string]any{}
	textual := object.Len() > 0 || object.Type().Elem().Kind() == reflect.Interface
	for k, v := range object.Seq2() {
		key := k.Interface()
		_, isText := key.(string)
		textual = textual && isText
		byKey[key], byText[value.Text(key)] = v.Interface(), v.Interface()
	}
	switch {
	case len(byText) < len(byKey):
		return nil, errors.New(`two keys are the same as text, as 1 and "1" are`)
	case textual:
		return byText, nil
	}
	return byKey, nil
}

// iterated checks and meters the list that the named function loops over.
func iterated(name string) function {
	return func(m *meter, args []any) (any, error) {
		list := reflect.ValueOf(args[0])
		if list.Kind() != reflect.Slice {
			return nil, fmt.Errorf("%s() needs a list, got %T", name, args[0])
		}
		return args[0], m.addSteps(list.Len())
	}
}
