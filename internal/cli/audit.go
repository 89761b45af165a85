package cli

import (
	"github.com/fleet/fleet/internal/ops/audit"
	"github.com/fleet/fleet/internal/progress"
)

type auditCmd struct{}

func (auditCmd) Run(a *app) error {
	_, backedUp, _ := a.backupHome().Find("") // having none is a finding
	checks, err := audit.Run(a.ctx, a.host, backedUp)
	if err != nil {
		return err
	}
	count := map[string]int{}
	for _, c := range checks {
		count[c.Result]++
	}
	return a.conclude(checks, count[audit.Warning] == 0, func() {
		marks := map[string]string{audit.Passed: mark(true), audit.Warning: mark(false), audit.Skipped: "-"}
		for i, c := range checks {
			if i == 0 || c.Section != checks[i-1].Section {
				a.printf("%s", c.Section)
			}
			a.printf("  %s %s", marks[c.Result], c.Message)
		}
		a.printf("\n%s passed, %s", progress.Count(count[audit.Passed], "check"), progress.Count(count[audit.Warning], "warning"))
	})
}
