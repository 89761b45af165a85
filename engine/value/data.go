// Package value defines the data that flows between stages, and its stored form.
//
// Data in normal form is nil, bool, int, float64, string, []any or
// map[string]any. Whole numbers are ints.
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

// Normalize returns a copy of v in normal form. It fails on what JSON cannot hold.
func Normalize(v any) (any, error) {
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
	return normalizeKind(reflect.ValueOf(v))
}

func normalizeKind(v reflect.Value) (_ any, err error) {
	switch {
	case v.CanInt():
		return int(v.Int()), nil
	case v.CanUint():
		return number(float64(v.Uint()))
	case v.CanFloat():
		return number(v.Float())
	case v.Kind() == reflect.String:
		return v.String(), nil
	case v.Kind() == reflect.Slice || v.Kind() == reflect.Array:
		list := make([]any, v.Len())
		for i := range list {
			if list[i], err = Normalize(v.Index(i).Interface()); err != nil {
				return nil, err
			}
		}
		return list, nil
	case v.Kind() == reflect.Map:
		fields := make(map[string]any, v.Len())
		for key, field := range v.Seq2() {
			if fields[Text(key.Interface())], err = Normalize(field.Interface()); err != nil {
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
	case f == math.Trunc(f) && math.Abs(f) <= 1<<53:
		return int(f), nil
	}
	return f, nil
}

// ParseJSON decodes exactly one JSON document into normal form.
func ParseJSON(text []byte) (any, error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var v any
	if err := decoder.Decode(&v); err != nil {
		return nil, err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("more text follows the JSON value")
	}
	return Normalize(v)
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
