package cli

import (
	"time"

	"github.com/fleet/fleet/internal/progress"
)

type showCmd struct {
	runArg `embed:""`
	File   string `arg:"" optional:"" help:"With --html, the file to write."`
	HTML   bool   `xor:"form" help:"Write one page that replays the run in a browser, with no server."`
	Events bool   `xor:"form" help:"Print every event of the run, as one line of JSON each."`
}

func (c *showCmd) Run(a *app) error {
	switch {
	case c.HTML:
		return a.exportPage(c.ID, c.File)
	case c.File != "":
		return usagef("unexpected argument %q; only --html takes a file", c.File)
	case c.Events:
		return a.exportEvents(c.ID)
	}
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
