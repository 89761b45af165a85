package api

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"reflect"
	"strconv"
	"time"
)

// MaxBody is the size of the largest request. Its text must fit on a command line.
const MaxBody = 96 << 10

const bodyTimeout = 30 * time.Second

// A parameter is a field of a route's input that is not in the body.
type parameter struct {
	reflect.StructField
	in, name string
}

func parametersOf(input reflect.Type) (found []parameter) {
	for _, field := range reflect.VisibleFields(input) {
		for _, in := range []string{"path", "query", "header"} {
			if name := field.Tag.Get(in); name != "" {
				found = append(found, parameter{field, in, name})
			}
		}
	}
	return found
}

func (p parameter) text(r *http.Request) string {
	switch p.in {
	case "path":
		return r.PathValue(p.name)
	case "query":
		return r.URL.Query().Get(p.name)
	}
	return r.Header.Get(p.name)
}

// bind fills the struct that in points to from a request.
func bind(w http.ResponseWriter, r *http.Request, in any) error {
	if r.Method == http.MethodPost {
		if err := readBody(w, r, in); err != nil {
			return err
		}
	}
	input := reflect.ValueOf(in).Elem()
	for _, p := range parametersOf(input.Type()) {
		field, text := input.FieldByIndex(p.Index), p.text(r)
		if field.Kind() == reflect.String {
			field.SetString(text)
			continue
		}
		n, err := strconv.ParseInt(cmp.Or(text, "0"), 10, 64)
		if err != nil || n < 0 {
			return Errorf(http.StatusBadRequest, "%s must be a whole number, not %q", p.name, text)
		}
		field.SetInt(n)
	}
	return nil
}

// readBody takes one JSON object, or nothing.
func readBody(w http.ResponseWriter, r *http.Request, in any) error {
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(bodyTimeout))
	defer func() { _ = control.SetReadDeadline(time.Time{}) }()
	decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, MaxBody))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(in)
	if err == nil {
		err = cmp.Or(decoder.Decode(new(any)), errors.New("there is more than one value"))
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return Errorf(http.StatusRequestEntityTooLarge, "the body is over the limit of %d KiB", MaxBody>>10)
	} else if !errors.Is(err, io.EOF) {
		return Errorf(http.StatusBadRequest, "the body: %v", err)
	}
	return nil
}
