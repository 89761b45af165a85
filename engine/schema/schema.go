// Package schema compiles a stage's output schema, and finds and validates
// the data in an agent's reply or a command's stdout.
package schema

import (
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/fleet/fleet/engine/expression"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/shorten"
)

// RepairTurns is how many more turns an agent gets when its reply does not meet the schema.
const RepairTurns = 2

// Error is a fault in a schema.
type Error struct {
	Path    []string // keys, and list indexes as digits, into the definition as written
	Message string
}

// node is a JSON Schema, or one of its subschemas, as data in normal form.
type node = map[string]any

// Schema describes a stage's output. It is safe for concurrent use.
type Schema struct {
	root      node
	typ       func() *expression.Type
	validator func() (*jsonschema.Resolved, error)
}

// Compile compiles the value of a stage's output key, given in normal form:
// {schema: JSON Schema}, or the short form.
func Compile(written any) (*Schema, []Error) {
	var found faults
	fields, _ := written.(map[string]any)
	root, full := fields["schema"].(node)
	if full {
		found.lintDocument(fields)
	} else {
		root = found.expand(written, nil)
	}
	if found != nil {
		return nil, found
	}
	s := &Schema{
		root:      root,
		typ:       sync.OnceValue(func() *expression.Type { return typer{root, map[string]*expression.Type{}}.of(root) }),
		validator: sync.OnceValues(func() (*jsonschema.Resolved, error) { return resolve(value.Text(root)) }),
	}
	if full { // what the short form expands to always resolves, so that can wait
		if _, err := s.validator(); err != nil {
			found.add([]string{"schema"}, "not a valid JSON Schema: %s", clip(err.Error()))
			return nil, found
		}
	}
	return s, nil
}

// JSON returns the schema as JSON Schema, with its keys in order.
func (s *Schema) JSON() json.RawMessage { return json.RawMessage(value.Text(s.root)) }

// Type returns the type of valid data. An object that declares properties is
// closed to other reads, unless the schema expressly allows more.
func (s *Schema) Type() *expression.Type { return s.typ() }

func resolve(document string) (*jsonschema.Resolved, error) {
	var parsed jsonschema.Schema
	if err := json.Unmarshal([]byte(document), &parsed); err != nil {
		return nil, err
	}
	return parsed.Resolve(nil)
}

// faults collects the errors of a definition.
type faults []Error

func (f *faults) add(path []string, format string, args ...any) {
	*f = append(*f, Error{slices.Clone(path), fmt.Sprintf(format, args...)})
}

// show renders data for a message, as JSON of bounded length.
func show(data any) string {
	list := value.Text([]any{data})
	return clip(list[1 : len(list)-1])
}

func clip(text string) string { return shorten.To(text, 160, "…") }
