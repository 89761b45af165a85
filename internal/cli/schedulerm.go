package cli

import "github.com/fleet/fleet/internal/schedule"

type scheduleRmCmd struct {
	IDs []string `arg:"" name:"id" help:"The schedules' ids."`
}

// Run removes none unless all are there.
func (c *scheduleRmCmd) Run(a *app) error {
	table, err := a.timetable(schedule.Spec{}, nil)
	if err != nil {
		return err
	}
	removed := make([]schedule.Listing, len(c.IDs))
	for i, id := range c.IDs {
		if removed[i], err = table.find(id); err != nil {
			return err
		}
	}
	for _, s := range removed {
		if err := table.remove(s.ID); err != nil {
			return err
		}
		a.notef("removed %s; runs that it has started go on", s.ID)
	}
	if a.wantsJSON() {
		return a.printJSON(removed)
	}
	return nil
}
