package cli

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/ops/sitrep"
	"github.com/fleet/fleet/internal/progress"
)

// reportedRuns is how many the text names.
const reportedRuns = 20

type sitrepCmd struct {
	Hours *float64 `arg:"" optional:"" help:"List the runs of this many hours; by default those since the last report."`
	Peek  bool     `help:"Do not make this the report that the next is compared with."`
}

func (c *sitrepCmd) Run(a *app) error {
	var window time.Duration
	if c.Hours != nil {
		if window = time.Duration(min(*c.Hours, 1e6) * float64(time.Hour)); window <= 0 {
			return usagef("hours must be above 0")
		}
	}
	r, err := sitrep.Take(a.ctx, a.host, window)
	if err != nil {
		return err
	}
	err = a.conclude(r, r.OK, func() {
		a.printChanges(r)
		a.printStanding(r)
	})
	if c.Peek || err != nil && !is[exitCode](err) {
		return err
	}
	return cmp.Or(r.Remember(a.host), err)
}

func (a *app) printChanges(r *sitrep.Report) {
	when := func(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }
	switch {
	case r.Previous == nil:
		a.printf("First report")
	case len(r.Changes) > 0:
		a.printf("Changed since %s", when(*r.Previous))
	case len(r.Runs) == 0:
		a.printf("No changes since %s", when(*r.Previous))
	}
	t := newTable(a.stdout)
	for _, c := range r.Changes {
		t.row("  "+c.Kind+" "+c.Name, cmp.Or(c.From, "new")+" → "+explained(cmp.Or(c.To, "removed"), c.Message))
	}
	if t.flush(); len(r.Runs) > 0 {
		a.printf("Runs since %s", when(r.Since))
	}
	for _, run := range r.Runs[:min(len(r.Runs), reportedRuns)] {
		t.row("  "+run.Run, run.Workflow, progress.Outcome(run.Status, run.Reason))
	}
	if t.flush(); len(r.Runs) > reportedRuns {
		a.printf("  and %d more, which --json lists", len(r.Runs)-reportedRuns)
	}
}

func (a *app) printStanding(r *sitrep.Report) {
	var open, trust []string
	count := map[machine.Status]int{}
	for _, status := range r.Open {
		count[status]++
	}
	for _, status := range []machine.Status{machine.Running, machine.Waiting, machine.Stopped} {
		if count[status] > 0 {
			open = append(open, fmt.Sprint(count[status], " ", status))
		}
	}
	for _, agent := range r.Trust {
		if agent.Score != nil {
			trust = append(trust, fmt.Sprintf("%s %.0f%%", agent.Name, *agent.Score*100))
		}
	}
	a.printf("")
	t := newTable(a.stdout)
	for _, tally := range r.Tallies() {
		t.row(tally.Title, fmt.Sprintf("%d of %d well", tally.Count-len(tally.Unwell), tally.Count))
	}
	t.row("Runs", cmp.Or(strings.Join(open, ", "), "none open"))
	t.row("Trust", cmp.Or(strings.Join(trust, ", "), "no scores yet"))
	t.flush()
}
