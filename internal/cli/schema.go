package cli

import (
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/internal/suggest"
)

type schemaCmd struct {
	Kind string `arg:"" optional:"" name:"format" help:"workflow, role, skill, crew, gate, intake or test. By default all of them, by name."`
}

func (c *schemaCmd) Run(a *app) error {
	schemas := map[string]*jsonschema.Schema{string(definitions.KindTest): definitions.TestSchema()}
	for _, kind := range definitions.Kinds {
		schemas[string(kind)] = definitions.JSONSchema(kind)
	}
	if c.Kind == "" {
		return a.printJSON(schemas)
	}
	if s := schemas[strings.TrimSuffix(c.Kind, "s")]; s != nil {
		return a.printJSON(s)
	}
	names := schemaNames()
	return usagef("%q has no schema; these do: %s%s", c.Kind, strings.Join(names, ", "), suggest.Hint(c.Kind, names))
}

func kindNames() (names []string) {
	for _, kind := range definitions.Kinds {
		names = append(names, string(kind))
	}
	return names
}

func schemaNames() []string { return append(kindNames(), string(definitions.KindTest)) }
