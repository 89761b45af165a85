package cli

import (
	"slices"
	"strings"

	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/progress"
)

type itemsCmd struct {
	Source string `help:"Only the items of this source, or of the intake of this name."`

	List  itemsListCmd  `cmd:"" default:"1" help:"List the work items that are claimed, are done, or have failed."`
	Reset itemsResetCmd `cmd:"" help:"Forget that items are done or have failed, so that they are listed again."`
}

func (c *itemsCmd) selected(a *app) ([]journal.Item, error) {
	items, err := a.host.Items()
	return slices.DeleteFunc(items, func(item journal.Item) bool {
		return c.Source != "" && item.Source != c.Source && !strings.HasPrefix(item.Source, c.Source+" ")
	}), err
}

type itemsListCmd struct{}

func (itemsListCmd) Run(a *app, parent *itemsCmd) error {
	items, err := parent.selected(a)
	switch {
	case err != nil:
		return err
	case a.wantsJSON():
		return a.printJSON(items)
	case len(items) == 0:
		a.notef("there are no items here yet")
		return nil
	}
	t := newTable(a.stdout)
	t.row("SOURCE", "KEY", "STATE", "FAILURES", "RUN")
	for _, item := range items {
		t.row(item.Source, item.Key, item.State, item.Failures, item.Run)
	}
	t.flush()
	return nil
}

type itemsResetCmd struct {
	Keys []string `arg:"" optional:"" name:"key" help:"The items' keys."`
	All  bool     `help:"Reset every item that is not claimed."`
}

func (c *itemsResetCmd) Run(a *app, parent *itemsCmd) error {
	if c.All == (len(c.Keys) > 0) {
		return usagef("give either the keys of items, or --all")
	}
	items, err := parent.selected(a)
	if err != nil {
		return err
	}
	named := []journal.Item{}
	for _, key := range c.Keys {
		switch found := slices.DeleteFunc(slices.Clone(items), func(item journal.Item) bool { return item.Key != key }); {
		case len(found) == 0:
			return usagef("there is no item %q; `fleet items` lists them", key)
		case len(found) > 1:
			return usagef("more than one source has an item %q; choose one with --source", key)
		case found[0].State == journal.Claimed:
			return usagef("run %s holds the item %q; let it end, or cancel it", found[0].Run, key)
		default:
			named = append(named, found[0])
		}
	}
	if c.All {
		named = slices.DeleteFunc(items, func(item journal.Item) bool { return item.State == journal.Claimed })
	}
	if err := a.host.ResetItems(named); err != nil {
		return err
	}
	if a.wantsJSON() {
		return a.printJSON(named)
	}
	a.printf("reset %s", progress.Count(len(named), "item"))
	return nil
}
