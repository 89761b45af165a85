package cli

import "github.com/fleet/fleet/internal/coordinator"

type sessionsCmd struct {
	All bool `help:"List those of every project."`
}

func (c *sessionsCmd) Run(a *app) error {
	list, err := coordinator.List(a.host, c.All)
	if err != nil {
		return err
	} else if a.wantsJSON() {
		return a.printJSON(list)
	}
	a.printf("%s", coordinator.Table(list, c.All))
	return nil
}
