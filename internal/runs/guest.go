package runs

import (
	"fmt"
	"slices"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/stages"
)

// ConfigFor returns the host's settings under the flags that a run has kept.
func (h *Host) ConfigFor(own []config.Flag, kept []string) (*config.Config, error) {
	flags, _, err := config.SplitFlags(kept)
	if err != nil {
		return nil, err
	}
	for _, f := range flags {
		if name := f.Setting.Flag; !f.Setting.Kept || name == "cli-path" || name == "cli-url" {
			return nil, fmt.Errorf("--%s is for each worker to set, and not for a run", name)
		}
	}
	c, _, err := config.Load(slices.Concat(own, flags), h.Getenv)
	return c, err
}

// Executor returns what does the steps of a run that is driven elsewhere, in its
// workspace here and by the host's settings, and the limits to hold them to.
func (r *Run) Executor(w Watcher) (*stages.Executor, *engine.Watchdog, error) {
	p := r.stageParams(r.host.Config)
	if err := r.addServers(&p, w); err != nil {
		return nil, nil, err
	}
	return stages.New(p), watchdog(p.Config.Watchdog), nil
}

// Budget returns the limits on the run under the host's settings.
func (r *Run) Budget() (plan.Budget, error) { return r.budget(r.host.Config) }
