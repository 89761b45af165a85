package plan

import (
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"time"

	"github.com/fleet/fleet/engine/expression"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/glob"
)

// A form is what a key's value must be. Constants are converted when they are
// checked, and the rest when they are evaluated.
type form struct {
	name    string
	kind    expression.Kind
	convert func(data any) (any, error)
	// strict refuses nil, which otherwise means that the key is absent.
	strict bool
	// item is the form of a list's items.
	item *form
	// advice says how to get this form from a value of another kind.
	advice map[expression.Kind]string
}

var errForm = errors.New("wrong form")

func (f *form) apply(data any) (any, error) {
	if f == nil || data == nil && !f.strict {
		return data, nil
	}
	converted, err := f.convert(data)
	if errors.Is(err, errForm) {
		err = fmt.Errorf("this must be %s, not %.60s", f.name, value.Of(data))
	}
	return converted, err
}

// when converts to data if ok, and refuses otherwise.
func when(ok bool, data any) (any, error) {
	if !ok {
		return nil, errForm
	}
	return data, nil
}

// Efforts are the levels of reasoning effort.
var Efforts = []string{"low", "medium", "high", "xhigh"}

var (
	asText = &form{convert: func(data any) (any, error) { return value.Text(data), nil }, strict: true}
	asBool = &form{name: "true or false", kind: expression.Bool, convert: func(data any) (any, error) {
		_, ok := data.(bool)
		return when(ok, data)
	}, advice: map[expression.Kind]string{
		expression.String: `; compare it, as in X != ""`,
		expression.Int:    "; compare it, as in X > 0",
		expression.List:   "; test it, as in len(X) > 0",
	}}
	asItems = &form{name: "a list", kind: expression.List, strict: true, convert: func(data any) (any, error) {
		items, ok := data.([]any)
		if len(items) > MaxItems {
			return nil, fmt.Errorf("forEach has %d items; the limit is %d", len(items), MaxItems)
		}
		return when(ok, data)
	}, advice: map[expression.Kind]string{
		expression.String: `; make one with split(X, "\n") or an output schema`,
		expression.Int:    "; to count, write 1..X",
		expression.Object: "; name one of its fields, or use keys(X) or values(X)",
	}}
	asCount    = atLeast(0, "a whole number from 0 up")
	asPositive = atLeast(1, "a whole number from 1 up")
	asMillis   = atLeast(1, "a whole number of milliseconds")
	asLimit    = duration(time.Millisecond, false)
	asWait     = duration(0, true)
	asEffort   = &form{name: "low, medium, high or xhigh", kind: expression.String, convert: func(data any) (any, error) {
		return when(slices.Contains(Efforts, value.Text(data)), data)
	}}
	asFileName = &form{name: "a relative file name without ..", convert: func(data any) (any, error) {
		name := filepath.Clean(value.Text(data))
		return when(filepath.IsLocal(name) && name != ".", filepath.ToSlash(name))
	}}
	asURL = &form{name: "an http or https URL", kind: expression.String, strict: true, convert: func(data any) (any, error) {
		u, err := url.Parse(value.Text(data))
		return when(err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "", data)
	}}
	asChoices = texts("a list of choices", func(choice string) error {
		if choice == "" {
			return errors.New("a choice cannot be empty")
		}
		return nil
	})
	asGlobs = texts("a list of globs", glob.Check)
)

func atLeast(least int, name string) *form {
	return &form{name: name, kind: expression.Number, convert: func(data any) (any, error) {
		n, ok := data.(int)
		return when(ok && n >= least, n)
	}}
}

// duration converts to milliseconds.
func duration(least time.Duration, strict bool) *form {
	return &form{name: "a duration such as 90s, 10m or 1h30m", kind: expression.String, strict: strict, convert: func(data any) (any, error) {
		d, err := time.ParseDuration(value.Text(data))
		return when(err == nil && d >= least, int(d.Milliseconds()))
	}}
}

// texts converts to a list of strings; a single one is a list of one.
func texts(name string, check func(string) error) *form {
	one := &form{name: "text", strict: true, convert: func(data any) (any, error) {
		switch data.(type) {
		case []any, map[string]any:
			return nil, errForm
		}
		return value.Text(data), check(value.Text(data))
	}}
	return &form{name: name, item: one, convert: func(data any) (_ any, err error) {
		items, ok := data.([]any)
		if !ok {
			items = []any{data}
		}
		list := make([]any, len(items))
		for i, item := range items {
			if list[i], err = one.convert(item); err != nil {
				return nil, err
			}
		}
		return list, nil
	}}
}
