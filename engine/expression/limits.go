package expression

import (
	"fmt"

	"github.com/fleet/fleet/engine/value"
)

// The limits leave room for several passes over a stage's largest output.
const (
	maxNodes = 10_000      // in one expression; the parser has the same limit
	maxItems = 10_000_000  // made by one evaluation, in lists and objects
	maxSteps = 100_000_000 // items that one evaluation loops over
	maxBytes = 512 << 20   // made or copied by one evaluation
)

func tooLarge() string {
	return fmt.Sprintf("the expression is past the limit of %d parts", maxNodes)
}

func tooManyBytes() error {
	return fmt.Errorf("it is past the limit of %d MiB of data", maxBytes>>20)
}

// meter counts the work of one evaluation. The virtual machine's own budget
// is not enough, as it weighs a list item the same as a byte.
type meter struct{ items, steps, bytes int }

func (m *meter) addItems(n int) error {
	if m.items += n; m.items > maxItems {
		return fmt.Errorf("it is past the limit of %d list items", maxItems)
	}
	return nil
}

func (m *meter) addSteps(n int) error {
	if m.steps += n; m.steps > maxSteps {
		return fmt.Errorf("it is past the limit of %d loop steps", maxSteps)
	}
	return nil
}

// copy returns v in normal form. It weighs v first, because a value whose
// parts are shared can be vastly larger than the work that made it.
func (m *meter) copy(v any) (any, error) {
	if err := m.weigh(v, 0); err != nil {
		return nil, err
	}
	return value.Normalize(v)
}

func (m *meter) weigh(v any, depth int) error {
	const perValue, maxDepth = 8, 10_000 // JSON decodes to the same depth
	if depth > maxDepth {
		return fmt.Errorf("it is past the limit of %d levels of nesting", maxDepth)
	}
	m.bytes += max(perValue, 2*depth) // toJSON indents
	var parts []any
	switch v := v.(type) {
	case string:
		m.bytes += len(v)
	case []any:
		parts = v
	case map[string]any:
		for key, field := range v {
			m.bytes += len(key)
			parts = append(parts, field)
		}
	case map[any]any:
		for key, field := range v {
			parts = append(parts, key, field)
		}
	}
	if m.bytes > maxBytes {
		return tooManyBytes()
	}
	for _, part := range parts {
		if err := m.weigh(part, depth+1); err != nil {
			return err
		}
	}
	return nil
}
