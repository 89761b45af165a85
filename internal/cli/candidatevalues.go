package cli

import (
	"strings"

	"github.com/alecthomas/kong"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/internal/complete"
)

// valuesOf gives what a flag or an argument may be, by its choices or else by
// its name. Where there is nothing to offer, a shell offers files.
func (a *app) valuesOf(name, choices string) func() candidates {
	named := func(kinds ...definitions.Kind) func() candidates {
		return func() candidates { return a.definitionWords(kinds) }
	}
	switch {
	case choices != "":
		return plainWords(strings.Split(choices, ",")...)
	case name == "run", name == "from-run":
		return a.runWords
	case name == "workflow", name == "path":
		return named(definitions.KindWorkflow)
	case name == "definition":
		return named(definitions.Kinds...)
	case name == "crew":
		return named(definitions.KindCrew)
	case name == "kind":
		return plainWords(kindNames()...)
	case name == "format":
		return plainWords(schemaNames()...)
	case name == "provider":
		var names []string
		for _, p := range a.host.ProviderPrograms() {
			names = append(names, p.Name)
		}
		return plainWords(names...)
	}
	return plainWords()
}

func plainWords(words ...string) func() candidates {
	return func() (found candidates) {
		for _, word := range words {
			found = append(found, complete.Candidate{Word: word})
		}
		return found
	}
}

func (a *app) commandWords(all []*kong.Node) (found candidates) {
	for _, command := range all {
		found = append(found, complete.Candidate{Word: command.Name, Help: command.Help})
	}
	for _, l := range a.host.Catalog.List(definitions.KindWorkflow) {
		for _, command := range l.Commands {
			found = append(found, complete.Candidate{Word: "/" + command, Help: l.Description})
		}
	}
	return found
}

func (a *app) definitionWords(kinds []definitions.Kind) (found candidates) {
	for _, kind := range kinds {
		for _, l := range a.host.Catalog.List(kind) {
			if l.Active {
				found = append(found, complete.Candidate{Word: l.File.Name, Help: l.Description})
			}
		}
	}
	return found
}

func (a *app) runWords() candidates {
	found := candidates{{Word: "last", Help: "This project's latest run."}}
	if store, err := a.host.Store(); err == nil {
		latest, _ := store.List(a.host.Workspace(), 100) // a shell has nowhere to show an error
		for _, r := range latest {
			found = append(found, complete.Candidate{Word: r.ID, Help: r.Workflow + ", " + string(r.Status)})
		}
	}
	return found
}
