package plan

import (
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/fleet/fleet/engine/expression"
	"github.com/fleet/fleet/engine/value"
)

// A form is what a key's value must be. Constants are converted when they are
// checked, and the rest when they are evaluated.
type form struct {
	name    string
	kind    expression.Kind
	convert func(data any) (any, error)
	// strict refuses nil, which otherwise means that the key is absent.
	strict bool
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
	}}
	asItems = &form{name: "a list", kind: expression.List, strict: true, convert: func(data any) (any, error) {
		items, ok := data.([]any)
		if len(items) > MaxItems {
			return nil, fmt.Errorf("forEach has %d items; the limit is %d", len(items), MaxItems)
		}
		return when(ok, data)
	}}
	asCount    = atLeast(0)
	asPositive = atLeast(1)
	asLimit    = duration(time.Millisecond, false)
	asWait     = duration(0, true)
	asEffort   = &form{name: "low, medium, high or xhigh", kind: expression.String, convert: func(data any) (any, error) {
		return when(slices.Contains(Efforts, value.Text(data)), data)
	}}
	asFileName = &form{name: "a relative file name without ..", kind: expression.String, convert: func(data any) (any, error) {
		name := filepath.Clean(value.Text(data))
		return when(filepath.IsLocal(name) && name != ".", filepath.ToSlash(name))
	}}
	asURL = &form{name: "an http or https URL", kind: expression.String, strict: true, convert: func(data any) (any, error) {
		u, err := url.Parse(value.Text(data))
		return when(err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "", data)
	}}
	asChoices = texts("a list of choices", func(s string) bool { return s != "" })
	asGlobs   = texts("a list of globs", func(s string) bool { return s != "" && doublestar.ValidatePattern(s) })
)

func atLeast(least int) *form {
	return &form{name: fmt.Sprintf("a whole number from %d up", least), kind: expression.Number, convert: func(data any) (any, error) {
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
func texts(name string, valid func(string) bool) *form {
	return &form{name: name, convert: func(data any) (any, error) {
		items, ok := data.([]any)
		if !ok {
			items = []any{data}
		}
		list := make([]any, len(items))
		for i, item := range items {
			switch item.(type) {
			case []any, map[string]any:
				return nil, errForm
			}
			if list[i] = value.Text(item); !valid(value.Text(item)) {
				return nil, errForm
			}
		}
		return list, nil
	}}
}
