package cli

import (
	"cmp"
	"time"

	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/progress"
	"github.com/fleet/fleet/internal/schedule"
)

const zonedTime = time.DateTime + " MST"

type scheduleListCmd struct {
	ID string `arg:"" optional:"" name:"id" help:"List only this schedule, with its recent fires."`
}

func (c *scheduleListCmd) Run(a *app) error {
	table, err := a.timetable(schedule.Spec{}, nil)
	if err != nil {
		return err
	}
	listings, err := c.find(table)
	switch {
	case err != nil:
		return err
	case a.wantsJSON():
		return a.printJSON(a.withDaemon(listings...))
	case len(listings) == 0:
		a.notef("there are no schedules; see fleet schedule add --help")
	case c.ID != "":
		a.printSchedules(listings)
		a.printFires(listings[0].Recent)
	default:
		a.printSchedules(listings)
	}
	a.withDaemon()
	return nil
}

func (c *scheduleListCmd) find(table timetable) ([]schedule.Listing, error) {
	if c.ID == "" {
		return table.list()
	}
	listing, err := table.find(c.ID)
	return []schedule.Listing{listing}, err
}

type listedSchedule struct {
	schedule.Listing
	DaemonRunning bool `json:"daemonRunning"`
}

// withDaemon says when no daemon is running, and adds whether one is to listings.
func (a *app) withDaemon(listings ...schedule.Listing) []listedSchedule {
	running := a.service != nil || schedule.DaemonRunning(a.host.Config.Home)
	if !running {
		a.notef("no daemon is running, so nothing will fire; start one with fleet serve")
	}
	listed := make([]listedSchedule, len(listings))
	for i, l := range listings {
		listed[i] = listedSchedule{l, running}
	}
	return listed
}

func (a *app) printSchedules(listings []schedule.Listing) {
	t := newTable(a.stdout)
	t.row("ID", "WHEN", "ZONE", "NEXT", "LAST", "RUN", "SKIPPED", "MISSED", "PROJECT", "COMMAND")
	for _, l := range listings {
		last := cmp.Or(l.Last, &schedule.Result{Outcome: "-"})
		t.row(l.ID, l.When, l.Zone, l.Next.Format(zonedTime), fireResult(*last), cmp.Or(last.Run, "-"), l.Totals[journal.Skipped], l.Totals[journal.Missed], l.Project, l.Command)
	}
	t.flush()
	for _, l := range listings {
		if l.Last != nil && l.Last.Message != "" {
			a.printf("%s: %s: %s", l.ID, fireResult(*l.Last), l.Last.Message)
		}
	}
}

func (a *app) printFires(recent []schedule.Result) {
	a.printf("")
	t := newTable(a.stdout)
	t.row("AT", "RESULT", "TIMES", "RUN", "NOTE")
	for _, r := range recent {
		t.row(r.At.Format(zonedTime), fireResult(r), r.Count, cmp.Or(r.Run, "-"), r.Message)
	}
	t.flush()
}

func fireResult(r schedule.Result) string {
	if r.Status == "" {
		return string(r.Outcome)
	}
	return progress.Outcome(r.Status, r.Reason)
}
