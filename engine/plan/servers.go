package plan

import (
	"slices"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/internal/permission"
)

// A Grant says which MCP servers an agent gets.
type Grant struct {
	All   bool
	Names []definitions.Text
	// Barred marks an agent that an untrusted workflow can reach. Not even a bypass gives it a server.
	Barred bool
}

// Allows reports whether the agent gets a server. Bypass lifts the lists.
func (g Grant) Allows(name string, bypass bool) bool {
	return !g.Barred && (bypass || g.All || lists(g.Names, name))
}

func lists(names []definitions.Text, name string) bool {
	return slices.ContainsFunc(names, func(t definitions.Text) bool { return t.Value == name })
}

// grant gives an agent what both its role and the crew allow. If neither has
// a list, only an agent that is already free to do anything gets servers.
func (c *compiler) grant(def *definitions.Role, p permission.Profile) Grant {
	var ofCrew []definitions.Text
	if c.Crew != nil {
		ofCrew = c.Crew.MCPServers
	}
	switch {
	case def.MCPServers == nil && ofCrew == nil:
		return Grant{All: p.CanShell && p.CanWrite && p.WriteScopes == nil}
	case def.MCPServers == nil:
		return Grant{Names: ofCrew}
	}
	var g Grant
	for _, name := range def.MCPServers {
		if ofCrew == nil || lists(ofCrew, name.Value) {
			g.Names = append(g.Names, name)
		} else {
			c.problems.Warnf(name.Pos, "the crew %q does not allow the MCP server %q", c.Crew.Name, name.Value)
		}
	}
	return g
}

// barServers takes the servers from the agents of a workflow and of all that it
// calls. A callee is compiled once, so it loses them for its other callers too.
func (w *Workflow) barServers() {
	if w.barred {
		return
	}
	w.barred = true
	for _, s := range w.Stages {
		for _, step := range s.Steps {
			if step.Role != nil {
				step.Role.Servers = Grant{Barred: true}
			} else if step.Callee != nil {
				step.Callee.barServers()
			}
		}
	}
}
