package runs

import (
	"slices"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/mcp"
	"github.com/fleet/fleet/internal/workspace"
	"github.com/fleet/fleet/stages"
)

// Servers returns the MCP servers of a workspace, which for a resumed run may not be the host's own.
func (h *Host) Servers(c *config.Config, dir string) *mcp.Set {
	from := mcp.Sources{Config: c.MCPServers, ConfigPath: config.Path(c.Home), Workspace: dir, Env: h.Env}
	if c.MCP.Discover {
		there := Host{Config: c, Dir: dir, checkout: workspace.Find(dir)}
		catalog := there.CatalogTrusting(definitions.Trust{MCP: c.MCP.TrustProject})
		from.Project, from.Cure = catalog.MCPFiles(), catalog.Cure
	}
	return mcp.Load(from)
}

// serversFor returns the servers for a plan's agents, or nil if it has no
// agents. It is an error for a role or the crew to name one that cannot be used.
func (h *Host) serversFor(p *plan.Plan, c *config.Config, dir string) (*mcp.Set, error) {
	var set *mcp.Set
	var faults, refusals definitions.Problems
	for _, step := range Steps(p) {
		if step.Role == nil {
			continue
		} else if set == nil {
			set = h.Servers(c, dir)
		}
		for _, name := range step.Role.Servers.Names {
			switch s, err := set.Find(name.Value); {
			case err != nil:
				faults.Errorf(name.Pos, "%v", err)
			case s.State == mcp.Untrusted:
				refusals.Errorf(name.Pos, "%s", s.Unusable())
			case s.State == mcp.Invalid:
				faults.Errorf(name.Pos, "%s", s.Unusable())
			}
		}
	}
	if faults == nil && refusals != nil {
		return nil, RefusedError{refusals.Sorted()}
	}
	return set, slices.Concat(faults, refusals).Err()
}

// addServers gives a run's stages their MCP servers, as they are configured now.
func (r *Run) addServers(p *stages.Params, w Watcher) (err error) {
	set := r.servers
	if r.servers = nil; set == nil || p.Config != r.host.Config {
		set, err = r.host.serversFor(r.Machine.Plan, p.Config, r.Workspace)
	}
	if set == nil || err != nil {
		return err
	}
	for _, note := range set.Notes() {
		w.Note(note)
	}
	p.Servers, p.Redactor = mcp.NewRoster(set, p.Config.MCP.RecoveryAttempts, p.Redactor), set.Redactor(p.Redactor)
	return nil
}
