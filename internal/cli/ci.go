package cli

import (
	"cmp"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/fleet/fleet/internal/ops/ci"
)

type ciCmd struct {
	Filter string `arg:"" optional:"" help:"Only those whose name or repository has this in it."`
}

func (c *ciCmd) Run(a *app) error {
	repos, err := ci.Read(a.ctx, a.host, c.Filter)
	switch {
	case err != nil:
		return err
	case len(repos) == 0 && c.Filter != "":
		return usagef(`nothing under "repos" in config.json matches %q`, c.Filter)
	case len(repos) == 0:
		a.notef(`config.json has no "repos"`)
	}
	words := map[string]string{"": "running", "success": "passed", "failure": "failed"}
	return a.conclude(repos, !slices.ContainsFunc(repos, func(r ci.Repo) bool { return !r.OK }), func() {
		for _, r := range repos {
			a.printf("%s (%s): %s", r.Name, r.Repo, explained(r.Status, r.Message))
			t := newTable(a.stdout)
			for _, run := range r.Runs {
				t.row("  "+cmp.Or(words[run.Result], run.Result), run.Workflow, run.Title+" ("+run.Branch+")", humanize.Time(run.Updated))
			}
			t.flush()
		}
	})
}

func explained(status, why string) string {
	if why == "" {
		return status
	}
	return status + " (" + why + ")"
}
