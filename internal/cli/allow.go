package cli

import (
	"fmt"
	"strings"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/internal/progress"
	"github.com/fleet/fleet/internal/redact"
)

type allowCmd struct {
	Yes bool `short:"y" help:"Do not ask."`
}

type allowedJSON struct {
	Kind definitions.Kind `json:"kind"`
	Name string           `json:"name"`
	Path string           `json:"path"`
}

func (c *allowCmd) Run(a *app) error {
	// Trust that comes from a flag or a setting says nothing of what is pinned.
	catalog := a.host.CatalogTrusting(definitions.Trust{})
	var files []*definitions.File
	allowed := []allowedJSON{}
	for _, f := range catalog.ProjectFiles() {
		if !f.Trusted {
			files = append(files, f)
			allowed = append(allowed, allowedJSON{f.Kind, f.Name, f.Path})
		}
	}
	if len(files) == 0 {
		a.notef("this project has no definitions that are not already allowed")
	} else if err := c.allow(a, catalog, files); err != nil {
		return err
	}
	if a.wantsJSON() {
		return a.printJSON(allowed)
	}
	return nil
}

func (c *allowCmd) allow(a *app, catalog *definitions.Catalog, files []*definitions.File) error {
	out := a.stdout
	if a.wantsJSON() {
		out = a.stderr
	}
	for _, f := range files {
		// Escapes are spelt out and nothing is redacted: a reviewer must see all that is there.
		text := redact.Printable(strings.ReplaceAll(fmt.Sprintf("==> %s (%s)\n%s", f.Path, f.Kind, f.Text), "\x1b", `\x1b`))
		fmt.Fprintf(out, "%s\n\n", strings.TrimRight(text, "\n"))
	}
	count := progress.Count(len(files), "file")
	if !c.Yes {
		if !a.interactive() {
			return usagef("nothing was allowed, as there is no terminal to ask at; after reading the above, run fleet allow --yes")
		}
		if answer, _ := a.readLine("These can run commands and agents as you. Allow " + count + "? [y/N] "); !isYes(answer) {
			a.notef("nothing was allowed")
			return exitRefused
		}
	}
	if err := catalog.Allow(files); err != nil {
		return err
	}
	a.notef("allowed %s; one that changes must be allowed again", count)
	return nil
}
