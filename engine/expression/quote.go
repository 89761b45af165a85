package expression

import "github.com/fleet/fleet/engine/value"

// quote marks a value as data, once however often it is applied.
func quote(m *meter, args []any) (any, error) {
	tag := "data"
	if len(args) > 1 {
		tag = args[1].(string)
	}
	data, err := m.copy(args[0])
	return value.Quote(tag, value.Unquote(value.Text(data))), err
}

func unquote(m *meter, args []any) (any, error) {
	data, err := m.copy(args[0])
	return value.Unquote(value.Text(data)), err
}
