package cli

import (
	"errors"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/fleet/fleet/internal/runs"
	"github.com/fleet/fleet/internal/suggest"
)

// misuse turns the parser's refusal of some words into what to type instead.
func (a *app) misuse(words []string, err error) error {
	if failure, ok := errors.AsType[*kong.ParseError](err); ok && failure.Context != nil && failure.Context.Selected() != nil {
		var hint string
		if err.Error() == `expected "<run>"` {
			hint = ": an id from `fleet runs`, or last"
		}
		return usagef("%v%s\nsee %s --help", err, hint, failure.Context.Selected().FullPath())
	}
	if len(words) == 0 || strings.HasPrefix(words[0], "-") {
		return usagef("%v\nsee fleet --help", err)
	}
	return a.unknownCommand(words[0])
}

func (a *app) unknownCommand(word string) error {
	isWorkflow := func(target string) bool {
		w, _ := a.host.Workflow(a.host.Catalog, target) // a broken one counts
		return w != nil
	}
	if err := a.openWith(a.flags); err != nil {
		return err
	}
	if word != "" && isWorkflow(word) {
		return usagef("%q is a workflow; run it with: fleet run %s", word, word)
	} else if !runs.IsPath(word) && isWorkflow("/"+word) {
		return usagef("%q is a workflow's command; run it with: fleet /%s", word, word)
	}
	var names []string
	for _, command := range fleetCommands() {
		names = append(names, command.Name)
	}
	return usagef("unknown command %q%s\nsee fleet --help; a prompt goes after -p", word, suggest.Hint(word, names))
}
