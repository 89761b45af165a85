// Package value defines the data that flows between stages, and its stored form.
//
// Data in normal form is nil, bool, int, float64, string, []any or
// map[string]any. Whole numbers are ints, unless too large for one.
package value

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"strings"
)

// maxDepth keeps the stored form of data, inside whatever holds it, well within
// the nesting that encoding/json will read.
const maxDepth = 1000

// Normalize returns a copy of v in normal form. It fails on what JSON cannot
// hold, and on lists and maps nested more than 1,000 deep.
func Normalize(v any) (any, error) { return normalize(v, maxDepth) }

func normalize(v any, levels int) (any, error) {
	switch v := v.(type) {
	case nil, bool, int, string:
		return v, nil
	case json.Number:
		if n, err := v.Int64(); err == nil {
			return int(n), nil
		}
		f, err := v.Float64()
		if err != nil {
			return nil, fmt.Errorf("the number %s is out of range", v)
		}
		return number(f)
	case fmt.Stringer:
		return v.String(), nil
	}
	return normalizeKind(reflect.ValueOf(v), levels)
}

func normalizeKind(v reflect.Value, levels int) (_ any, err error) {
	switch {
	case v.CanInt():
		return int(v.Int()), nil
	case v.CanUint() && v.Uint() <= math.MaxInt:
		return int(v.Uint()), nil
	case v.CanUint():
		return number(float64(v.Uint()))
	case v.CanFloat():
		return number(v.Float())
	case v.Kind() == reflect.String:
		return v.String(), nil
	case levels == 0:
		return nil, fmt.Errorf("the data is nested more than %d deep", maxDepth)
	case v.Kind() == reflect.Slice || v.Kind() == reflect.Array:
		list := make([]any, v.Len())
		for i := range list {
			if list[i], err = normalize(v.Index(i).Interface(), levels-1); err != nil {
				return nil, err
			}
		}
		return list, nil
	case v.Kind() == reflect.Map:
		fields := make(map[string]any, v.Len())
		for key, field := range v.Seq2() {
			if fields[Text(key.Interface())], err = normalize(field.Interface(), levels-1); err != nil {
				return nil, err
			}
		}
		return fields, nil
	}
	return nil, fmt.Errorf("a %s is not data", v.Type())
}

func number(f float64) (any, error) {
	switch {
	case math.IsNaN(f) || math.IsInf(f, 0):
		return nil, fmt.Errorf("%v is not a finite number", f)
	case f == math.Trunc(f) && math.MinInt <= f && f < -math.MinInt:
		return int(f), nil
	}
	return f, nil
}

// ParseJSON decodes exactly one JSON document into normal form.
func ParseJSON(text []byte) (any, error) { return parse(text, maxDepth) }

func parse(text []byte, levels int) (any, error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var v any
	if err := decoder.Decode(&v); err != nil {
		return nil, err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("more text follows the JSON value")
	}
	return normalize(v, levels)
}

// Text renders data for a prompt or a variable: a string as it is, nil as
// nothing, and the rest as JSON with its keys in order.
func Text(v any) string {
	switch v := v.(type) {
	case nil:
		return ""
	case string:
		return v
	}
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return fmt.Sprint(v)
	}
	return strings.TrimSuffix(out.String(), "\n")
}
