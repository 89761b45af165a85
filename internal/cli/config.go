package cli

import (
	"slices"
	"strings"

	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/runs"
)

type configCmd struct {
	List         configListCmd  `cmd:"" default:"1" help:"List every key, with its value and source."`
	Get          configGetCmd   `cmd:"" help:"Print the value in force of a key."`
	Set          configSetCmd   `cmd:"" help:"Write a key to config.json."`
	Unset        configUnsetCmd `cmd:"" help:"Remove a key from config.json."`
	ModelRouting routingCmd     `cmd:"" help:"Show and change the model of each agent type."`
}

type configListCmd struct{}

func (configListCmd) Run(a *app) error {
	keys := config.Keys()
	entries := slices.DeleteFunc(a.host.Config.Entries(a.host.Redactor), func(e config.Entry) bool { return !slices.Contains(keys, e.Name) })
	if a.wantsJSON() {
		return a.printJSON(entries)
	}
	a.printEntries("", entries)
	return nil
}

// printEntries puts the values last, as some are long.
func (a *app) printEntries(indent string, entries []config.Entry) {
	t := newTable(a.stdout)
	for _, e := range entries {
		source, text := e.Source, value.Text(e.Value)
		if e.From != e.Name {
			source = strings.TrimSpace(source + " " + e.From)
		}
		if e.Value == nil {
			text = "-"
		}
		t.row(indent+e.Name, source, text)
	}
	t.flush()
}

type configGetCmd struct {
	Key string `arg:"" help:"A key, such as model or worktrees.enabled."`
}

func (c configGetCmd) Run(a *app) error {
	e, err := a.host.Config.Get(c.Key, a.host.Redactor)
	switch {
	case err != nil:
		return runs.Usage(err)
	case a.wantsJSON():
		return a.printJSON(e)
	case e.Value != nil:
		a.printf("%s", value.Text(e.Value))
	}
	return nil
}

type configSetCmd struct {
	Key   string `arg:"" help:"A key, such as model or permissions.explorer.canShell."`
	Value string `arg:"" help:"Its value; a list or an object as JSON."`
}

func (c configSetCmd) Run(a *app) error {
	return a.changed(c.Key, config.Set(a.host.Config.Home, c.Key, c.Value))
}

type configUnsetCmd struct {
	Key string `arg:"" help:"The key."`
}

func (c configUnsetCmd) Run(a *app) error {
	return a.changed(c.Key, config.Unset(a.host.Config.Home, c.Key))
}

// changed reports how a change to a key went, and what is now in force.
func (a *app) changed(key string, err error) error {
	if is[config.KeyError](err) {
		return runs.Usage(err)
	} else if err != nil {
		return err
	}
	c, _, err := config.Load(a.flags, a.host.Getenv)
	if err != nil {
		a.notef("fleet: warning: other commands will stop at this: %v", err)
	}
	e, err := c.Get(key, a.host.Redactor)
	if err != nil { // it was a key that fleet does not read
		e = config.Entry{Name: key, Source: config.Default.String()}
	}
	if e.From != "" && e.Source != config.File.String() {
		a.notef("fleet: warning: %s wins over config.json", e.From)
	}
	if a.wantsJSON() {
		return a.printJSON(e)
	}
	a.printEntries("", []config.Entry{e})
	return nil
}
