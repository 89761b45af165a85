package cli

import (
	"cmp"

	"github.com/fleet/fleet/internal/ops/setup"
)

type skillsCmd struct{}

func (skillsCmd) Run(a *app) error {
	skills, err := setup.Skills(&a.host.Config.Ops)
	if err != nil {
		return err
	}
	return a.conclude(skills, true, func() {
		if len(skills) == 0 {
			a.notef("the standing agents have no skills installed; fleet list skills shows those of roles")
		}
		t := newTable(a.stdout)
		for _, s := range skills {
			t.row(s.Name, cmp.Or(s.Version, "-"), s.Description)
		}
		t.flush()
	})
}
