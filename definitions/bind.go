package definitions

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/suggest"
)

// Parse reads and checks the command-line occurrences of the param. A list
// takes repeated flags, one JSON array or one comma-separated word; any other
// type takes one word. For "any", that word is JSON if it parses and else text.
func (p *Param) Parse(words []string) (any, error) {
	var v any
	switch {
	case p.Type == "list":
		v = parseList(words)
	case len(words) != 1:
		return nil, fmt.Errorf("param %q takes one value, not %d", p.Name.Value, len(words))
	default:
		v = p.parseWord(words[0])
	}
	if err := p.Check(v); err != nil {
		return nil, err
	}
	return v, nil
}

// parseWord converts a word to the param's type, and leaves it as text if it cannot.
func (p *Param) parseWord(word string) any {
	var v any
	var err error
	switch p.Type {
	case "string":
		return word
	case "bool":
		v, err = strconv.ParseBool(word)
	case "any":
		v, err = value.ParseJSON([]byte(word))
	default:
		if v, err = strconv.Atoi(word); err != nil {
			v, err = strconv.ParseFloat(word, 64)
		}
	}
	if err == nil {
		v, err = value.Normalize(v)
	}
	if err != nil {
		return word
	}
	return v
}

func parseList(words []string) []any {
	if len(words) == 1 {
		parsed, _ := value.ParseJSON([]byte(words[0])) // a word that is not JSON is split
		if list, ok := parsed.([]any); ok {
			return list
		}
		parts := strings.Split(words[0], ",")
		words = nil
		for _, part := range parts {
			if part = strings.TrimSpace(part); part != "" {
				words = append(words, part)
			}
		}
	}
	list := make([]any, len(words))
	for i, word := range words {
		list[i] = word
	}
	return list
}

// Check tests data in normal form against the param's type, enum, min and max.
func (p *Param) Check(v any) error {
	if fault := p.fault(v); fault != "" {
		return fmt.Errorf("param %q %s", p.Name.Value, fault)
	}
	return nil
}

// CheckForAgent says why an agent may not give the param, if it may not.
func (p *Param) CheckForAgent() error {
	if p.PersonOnly {
		return fmt.Errorf("only a person may give --%s: leave it out, or ask them to start the workflow themselves", p.Name.Value)
	}
	return nil
}

// fault says how v falls short, as "must be …", or returns "".
func (p *Param) fault(v any) string {
	if want := p.wantedInsteadOf(v); want != "" {
		return fmt.Sprintf("must be %s, not %s", want, describe(v))
	}
	if p.Enum == nil {
		return ""
	}
	items, verb, equal := []any{v}, "must be", reflect.DeepEqual
	if p.Type == "list" {
		// Items from the command line are text.
		items, verb, equal = v.([]any), "may hold only", func(a, b any) bool { return value.Text(a) == value.Text(b) }
	}
	for _, item := range items {
		if !slices.ContainsFunc(p.Enum, func(choice any) bool { return equal(choice, item) }) {
			choices := make([]string, len(p.Enum))
			for i, choice := range p.Enum {
				choices[i] = value.Text(choice)
			}
			return fmt.Sprintf("%s %s, not %s%s", verb, alternatives(choices), describe(item), suggest.Hint(value.Text(item), choices))
		}
	}
	return ""
}

// wantedInsteadOf names the type or range that v is not of, or returns "".
func (p *Param) wantedInsteadOf(v any) string {
	n, isNumber := toFloat(v)
	switch {
	case p.Type == "string" && !is[string](v):
		return "text"
	case p.Type == "int" && !is[int](v):
		return "a whole number"
	case p.Type == "number" && !isNumber:
		return "a number"
	case p.Type == "bool" && !is[bool](v):
		return "true or false"
	case p.Type == "list" && !is[[]any](v):
		return "a list"
	case isNumber && p.Min != nil && n < *p.Min:
		return "at least " + value.Text(*p.Min)
	case isNumber && p.Max != nil && n > *p.Max:
		return "at most " + value.Text(*p.Max)
	}
	return ""
}

// Bind checks the given values, keyed by name or Key, and returns a value for
// every param, keyed by Key. A nil counts as not given. With no default, a bool
// is then false, a list is empty and anything else is nil. All errors come at once.
func (ps Params) Bind(given map[string]any) (map[string]any, error) {
	var errs []error
	names, byKey := make([]string, len(ps)), make(map[string]*Param, len(ps))
	for i, p := range ps {
		names[i], byKey[p.Key()] = p.Name.Value, p
	}
	bound := make(map[string]any, len(ps))
	for _, name := range slices.Sorted(maps.Keys(given)) {
		p := byKey[identifier(name)]
		v, err := value.Normalize(given[name])
		switch {
		case p == nil:
			errs = append(errs, fmt.Errorf("unknown param %q%s", name, suggest.Hint(name, names)))
		case err != nil:
			errs = append(errs, fmt.Errorf("param %q: %w", p.Name.Value, err))
		case v != nil && bound[p.Key()] != nil:
			errs = append(errs, fmt.Errorf("param %q is given twice", p.Name.Value))
		case v != nil:
			bound[p.Key()], errs = v, append(errs, p.Check(v))
		}
	}
	for _, p := range ps {
		switch {
		case bound[p.Key()] != nil:
		case p.Required:
			errs = append(errs, fmt.Errorf("param %q is required", p.Name.Value))
		case p.Default == nil && p.Type == "bool":
			bound[p.Key()] = false
		case p.Default == nil && p.Type == "list":
			bound[p.Key()] = []any{}
		default:
			bound[p.Key()] = p.Default
		}
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return bound, nil
}

func is[T any](v any) bool {
	_, ok := v.(T)
	return ok
}

func toFloat(v any) (float64, bool) {
	if n, ok := v.(int); ok {
		return float64(n), true
	}
	f, ok := v.(float64)
	return f, ok
}

// describe names data for a message.
func describe(v any) string {
	switch v := v.(type) {
	case nil:
		return "empty"
	case string:
		return fmt.Sprintf("%.80q", v)
	case []any:
		return "a list"
	case map[string]any:
		return "a map"
	}
	return value.Text(v)
}
