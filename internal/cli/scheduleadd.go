package cli

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/redact"
	"github.com/fleet/fleet/internal/runs"
	"github.com/fleet/fleet/internal/schedule"
)

type scheduleAddCmd struct {
	When     string   `arg:"" help:"A quoted cron expression, as in \"0 9 * * 1-5\", or an interval, as in 30m."`
	Workflow string   `arg:"" help:"A workflow's name, path or /command, such as /loop-target."`
	Params   []string `arg:"" optional:"" help:"Its params, and flags of fleet's for each run."`

	Name    string `placeholder:"ID" help:"The schedule's id; by default the workflow's name."`
	TZ      string `name:"tz" placeholder:"ZONE" help:"The time zone, as in Europe/Paris; by default this computer's as it is now."`
	Overlap string `enum:"skip,queue" default:"skip" help:"What a fire does while the run before it is at work: skip or queue."`
	CatchUp string `enum:"once,none" default:"once" help:"What to run for the fires that no daemon saw: once or none."`
}

// addSchedule is fleet schedule add. Its words skip the parser, since only the target knows its params.
func (a *app) addSchedule(words []string) error {
	c, err := a.parseScheduleAdd(words)
	if err != nil {
		return err
	}
	if run := cmp.Or(a.host.Getenv("FLEET_RUN"), a.host.Getenv("FLEET_ATTEMPT")); run != "" {
		a.notef("fleet: only a person adds a schedule, and this command is part of run %s", run)
		return exitRefused
	}
	spec, err := schedule.Parse(c.When, c.TZ)
	if err != nil {
		return runs.Usage(err)
	}
	terms := journal.Terms{When: spec.String(), Zone: spec.Zone.String(), Queue: c.Overlap == "queue", CatchUp: c.CatchUp == "once", Dir: a.host.Dir}
	tried, err := a.tryTarget(c, &terms)
	if err != nil {
		return err
	}
	table, err := a.timetable(spec, tried)
	if err != nil {
		return err
	}
	terms.Added = time.Now()
	s := journal.Schedule{Terms: terms, Next: spec.Next(terms.Added)}
	if s.ID, err = storeSchedule(table, s, c.Name); err != nil {
		return err
	}
	listing, err := table.find(s.ID)
	if err != nil {
		return err
	}
	a.notef("added %s: %s in %s, first at %s", s.ID, s.When, s.Zone, listing.Next.Format(zonedTime))
	if listed := a.withDaemon(listing)[0]; a.wantsJSON() {
		return a.printJSON(listed)
	}
	a.printf("%s", s.ID)
	return nil
}

// tryTarget takes a fire's command as far as its run's beginning, and fills in what that shows.
func (a *app) tryTarget(c *scheduleAddCmd, terms *journal.Terms) (tried *runs.Run, err error) {
	a.flags = slices.DeleteFunc(a.flags, func(f config.Flag) bool { return f.Setting.Flag == "detach" })
	for _, f := range a.flags {
		if !forAddOnly(f) {
			terms.Words = append(terms.Words, f.String())
		}
	}
	terms.Words = slices.Concat(terms.Words, []string{"run", c.Workflow}, c.Params)
	a.onlyTry = func(r *runs.Run) error {
		tried = r
		params, err := r.Params()
		for name, param := range params {
			if text, ok := param.(string); ok && redact.LooksSecret(name) {
				terms.Secrets = append(terms.Secrets, name+"="+text)
			}
		}
		terms.Workflow, terms.Project, terms.Pins = r.Workflow, r.Workspace, a.pinsOf(r)
		return err
	}
	err = a.runWorkflow(c.Workflow, c.Params)
	return tried, err
}

// storeSchedule gives a schedule the name that was asked for, or else the first free one after its workflow's.
func storeSchedule(table timetable, s journal.Schedule, name string) (id string, err error) {
	base := cmp.Or(name, scheduleID(s.Workflow), "schedule")
	s.ID = base
	for n := 2; ; n++ {
		if added, err := table.add(s); added || err != nil {
			return s.ID, err
		} else if name != "" {
			return "", usagef("there is already a schedule %s; fleet schedule rm %[1]s removes it", name)
		}
		s.ID = fmt.Sprint(base, "-", n)
	}
}

func scheduleID(name string) string {
	return strings.TrimLeft(regexp.MustCompile(`[^\w-]+`).ReplaceAllString(name, "-"), "-_")
}
