package api

import (
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// A Document is an OpenAPI 3.1 description of some routes.
type Document struct {
	OpenAPI    string                          `json:"openapi"`
	Info       map[string]string               `json:"info"`
	Paths      map[string]map[string]Operation `json:"paths"`
	Security   []map[string][]string           `json:"security"`
	Components json.RawMessage                 `json:"components"`
}

// An Operation describes one route.
type Operation struct {
	Summary     string          `json:"summary"`
	Parameters  []Parameter     `json:"parameters,omitempty"`
	RequestBody *Body           `json:"requestBody,omitempty"`
	Responses   map[string]Body `json:"responses"`
}

// A Parameter describes a part of the path, the query or the headers.
type Parameter struct {
	Name        string             `json:"name"`
	In          string             `json:"in"`
	Description string             `json:"description,omitempty"`
	Required    bool               `json:"required"`
	Schema      *jsonschema.Schema `json:"schema"`
}

// A Body describes a request or a response.
type Body struct {
	Description string           `json:"description"`
	Content     map[string]Media `json:"content"`
}

// Media holds the schema of a body, or of each event's data in a stream.
type Media struct {
	Schema *jsonschema.Schema `json:"schema"`
}

// Describe returns the document of some routes.
func Describe(routes []Route) (*Document, error) {
	doc := &Document{
		OpenAPI: "3.1.0", Info: map[string]string{"title": "fleet", "version": "1"}, Paths: map[string]map[string]Operation{},
		Security:   []map[string][]string{{"token": {}}},
		Components: json.RawMessage(`{"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}}`),
	}
	for _, r := range routes {
		var d describer
		if doc.Paths[r.Path] == nil {
			doc.Paths[r.Path] = map[string]Operation{}
		}
		if doc.Paths[r.Path][strings.ToLower(r.Method)] = d.operation(r); d.err != nil {
			return nil, fmt.Errorf("%s %s: %w", r.Method, r.Path, d.err)
		}
	}
	return doc, nil
}

// A describer keeps its first error.
type describer struct{ err error }

func (d *describer) operation(r Route) Operation {
	op := Operation{Summary: r.Summary, Responses: map[string]Body{
		"200":     d.body("It was done.", r.media, r.out),
		"default": d.body("It was not done.", mediaJSON, reflect.TypeFor[Error]()),
	}}
	for _, p := range parametersOf(r.in) {
		op.Parameters = append(op.Parameters, Parameter{p.name, p.in, p.Tag.Get("jsonschema"), p.in == "path", d.schema(p.Type)})
	}
	if r.Method == http.MethodPost {
		op.RequestBody = new(d.body(fmt.Sprintf("At most %d KiB.", MaxBody>>10), mediaJSON, r.in))
	}
	return op
}

func (d *describer) body(description, media string, t reflect.Type) Body {
	return Body{description, map[string]Media{media: {d.schema(t)}}}
}

func (d *describer) schema(t reflect.Type) *jsonschema.Schema {
	if t.Kind() == reflect.Pointer { // no route answers null
		t = t.Elem()
	}
	s, err := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[json.RawMessage](): {},
		reflect.TypeFor[Document]():        {Type: "object"},
	}})
	if d.err == nil {
		d.err = err
	}
	return s
}
