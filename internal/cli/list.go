package cli

import (
	"slices"
	"strings"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/internal/shorten"
	"github.com/fleet/fleet/internal/suggest"
)

type listCmd struct {
	Kind string `arg:"" optional:"" help:"Only workflows, roles, skills, crews, gates or intakes."`
	All  bool   `help:"Also list the definitions that a higher tier replaces."`
}

type definitionJSON struct {
	Kind        definitions.Kind `json:"kind"`
	Name        string           `json:"name"`
	Tier        definitions.Tier `json:"tier"`
	Path        string           `json:"path"`
	Trusted     bool             `json:"trusted"`
	Active      bool             `json:"active"`
	Broken      bool             `json:"broken"`
	Description string           `json:"description"`
	Commands    []string         `json:"commands,omitempty"`
}

// parseKind takes a kind's name, in the singular or the plural.
func parseKind(word string) (definitions.Kind, error) {
	var names []string
	for _, kind := range definitions.Kinds {
		names = append(names, string(kind))
	}
	name := strings.TrimSuffix(word, "s")
	if !slices.Contains(names, name) {
		return "", usagef("%q is not a kind of definition (%s)%s", word, strings.Join(names, ", "), suggest.Hint(name, names))
	}
	return definitions.Kind(name), nil
}

func (c *listCmd) Run(a *app) error {
	kinds := definitions.Kinds
	if c.Kind != "" {
		kind, err := parseKind(c.Kind)
		if err != nil {
			return err
		}
		kinds = []definitions.Kind{kind}
	}
	list := []definitionJSON{}
	var untrusted []*definitions.File
	for _, kind := range kinds {
		for _, l := range a.host.Catalog.List(kind) {
			if f, broken := l.File, l.Problems.Err() != nil; c.All || l.Active || broken || !f.Trusted {
				list = append(list, definitionJSON{f.Kind, f.Name, f.Tier, f.Path, f.Trusted, l.Active, broken, l.Description, l.Commands})
			}
			if !l.File.Trusted {
				untrusted = append(untrusted, l.File)
			}
		}
	}
	defer a.noteUntrusted("not trusted", untrusted)
	if a.wantsJSON() {
		return a.printJSON(list)
	}
	t := newTable(a.stdout)
	t.row("KIND", "NAME", "TIER", "DESCRIPTION")
	for _, d := range list {
		t.row(d.Kind, d.Name, d.standing(), d.summary())
	}
	t.flush()
	if slices.ContainsFunc(list, func(d definitionJSON) bool { return d.Broken }) {
		a.notef("`fleet check` says what is wrong with the broken ones")
	}
	return nil
}

func (d definitionJSON) standing() string {
	switch {
	case d.Broken:
		return string(d.Tier) + " (broken)"
	case !d.Trusted:
		return string(d.Tier) + " (untrusted)"
	case !d.Active:
		return string(d.Tier) + " (replaced)"
	}
	return string(d.Tier)
}

func (d definitionJSON) summary() string {
	text := shorten.To(d.Description, 80, "...")
	if len(d.Commands) > 0 {
		text = strings.TrimSpace(text + " (/" + strings.Join(d.Commands, ", /") + ")")
	}
	return text
}
