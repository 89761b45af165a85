package cli

import (
	"time"

	"github.com/fleet/fleet/internal/progress"
)

type showCmd struct {
	runArg `embed:""`
}

func (c *showCmd) Run(a *app) error {
	r, err := a.host.Load(c.ID)
	if err != nil {
		return err
	}
	report, err := r.Report(a.wantsJSON())
	if err != nil {
		return err
	}
	if a.wantsJSON() {
		return a.printJSON(report)
	}
	a.printf("%s", headline(report))
	if f := report.Fork; f != nil {
		a.printf("forked from run %s at %s", f.Run, f.At)
	}
	if r.Team != "" {
		a.printf("with the team's commit %.12s", r.Team)
	}
	a.printf("started %s in %s\n\n", r.Started.Local().Format(time.DateTime), r.Workspace)
	t := newTable(a.stdout)
	t.row("STAGE", "VISITS", "STATUS")
	for _, s := range r.Machine.Plan.Root.Stages {
		stage := report.Stages[s.Name]
		status := progress.Outcome(stage.Status, stage.Reason)
		if stage.Message != "" {
			status += ": " + stage.Message
		}
		t.row(s.Name, stage.Visits, status)
	}
	t.flush()
	for _, line := range footnotes(report) {
		a.printf("\n%s", line)
	}
	if len(report.Outputs) > 0 {
		a.printf("")
		a.printOutputs(report)
	}
	return nil
}
