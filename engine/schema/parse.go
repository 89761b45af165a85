package schema

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"

	"github.com/fleet/fleet/engine/expression"
	"github.com/fleet/fleet/engine/value"
)

const byteOrderMark = "\ufeff"

// ParseExact reads and validates a command's stdout: one JSON document, or,
// where the schema is that of a string, the text itself.
func (s *Schema) ParseExact(stdout string) (any, error) {
	stdout = strings.TrimPrefix(stdout, byteOrderMark)
	if t := s.Type(); t != nil && t.Kind == expression.String {
		return s.valid(stdout)
	}
	data, err := decode(stdout)
	if err != nil {
		return nil, fmt.Errorf("the output is not one JSON document: %w", err)
	}
	return s.valid(data)
}

// Parse finds the final answer in an agent's reply, validates it and returns
// it in normal form. If that answer is invalid, no earlier one takes its place.
func (s *Schema) Parse(reply string) (any, error) {
	const echoed = "the reply repeats the JSON Schema; it must end with data that fits the schema"
	reply = strings.TrimPrefix(reply, byteOrderMark)
	if data, err := decode(reply); err == nil {
		if len(s.root) > 0 && reflect.DeepEqual(data, s.root) {
			return nil, errors.New(echoed)
		}
		return s.valid(data)
	}

	answer := finalAnswer(reply, s)
	switch {
	case strings.Contains(reply[answer.to:], value.Text(s.root)):
		return nil, errors.New(echoed)
	case answer.doubt != "":
		return nil, errors.New(answer.doubt)
	}
	data, err := decode(reply[answer.from:answer.to])
	switch {
	case err != nil:
		return nil, fmt.Errorf("the last JSON in the reply, on line %d, is not valid: %w", 1+strings.Count(reply[:answer.from], "\n"), err)
	case reflect.DeepEqual(data, s.root):
		return nil, errors.New(echoed)
	}
	if data, err = s.valid(data); err == nil && s.unrelated(data) {
		return nil, errors.New("the last JSON in the reply has none of the schema's fields")
	}
	return data, err
}

func (s *Schema) valid(data any) (any, error) {
	if err := s.Validate(data); err != nil {
		return nil, err
	}
	return data, nil
}

// unrelated reports whether data is an object about something else, which
// is valid only because every field is optional and extra ones are tolerated.
func (s *Schema) unrelated(data any) bool {
	fields, _ := data.(map[string]any)
	for name := range fields {
		if s.declares(name) {
			return false
		}
	}
	t := s.Type()
	return len(fields) > 0 && t != nil && t.Kind == expression.Object && !t.Open
}

func (s *Schema) declares(name string) bool {
	if s.Type() == nil {
		return false
	}
	_, declared := s.Type().Fields[name]
	return declared
}

func decode(text string) (any, error) {
	data, err := value.ParseJSON([]byte(text))
	switch {
	case errors.Is(err, io.EOF):
		return nil, errors.New("it is empty")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("it is cut off")
	case err != nil:
		return nil, errors.New(clip(err.Error()))
	}
	return data, nil
}
