package runs

import (
	"sync"

	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/provider"
	"github.com/fleet/fleet/internal/workspace"
	"github.com/fleet/fleet/stages"
)

func (r *Run) stageParams(c *config.Config) stages.Params {
	return stages.Params{
		Run: r.ID, Dir: r.Workspace, StateDir: r.Dir(), Workspace: workspace.New(r.Workspace, r.Dir(), r.ID),
		Branch: r.Branch, Base: r.Base, Tree: r.Tree, Protect: r.Machine.Plan.Protect, Origin: r.worktreeOrigin(),
		Env: r.host.Env, Redactor: r.Redactor(), Config: c, Provider: providers(c), Claims: claims{r}, Tasks: r.tasks(),
		Company: r.Company, System: r.systemPrompt(c),
	}
}

// providers finds each provider once.
func providers(c *config.Config) func(string) (provider.Provider, string, error) {
	type found struct {
		provider.Provider
		name string
		err  error
	}
	var known sync.Map
	return func(name string) (provider.Provider, string, error) {
		cached, ok := known.Load(name)
		if !ok {
			var f found
			f.Provider, f.name, f.err = findProvider(c, name)
			cached, _ = known.LoadOrStore(name, f)
		}
		f := cached.(found)
		return f.Provider, f.name, f.err
	}
}
