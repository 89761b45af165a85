package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/internal/permission"
)

// checkPolicy refuses, at its first use, an agent type that the settings widen without leave.
func (c *compiler) checkPolicy(agentType string, pos definitions.Pos) {
	if _, err := c.Policy.Profile(agentType); err != nil {
		message := fmt.Sprintf("permissions in config.json, for the type %q: %v", agentType, err)
		if !slices.ContainsFunc(c.plan.Refusals, func(p definitions.Problem) bool { return p.Message == message }) {
			c.plan.Refusals.Errorf(pos, "%s", message)
		}
	}
}

// profile returns what a role may do under its own overrides and then a stage's. Any may be nil.
func (c *compiler) profile(def *definitions.Role, stage ...*definitions.Overrides) permission.Profile {
	profile, _ := c.Policy.Profile(def.AgentType)
	var layers []permission.Overrides
	for _, o := range append([]*definitions.Overrides{def.Overrides}, stage...) {
		if o == nil {
			continue
		}
		layers = append(layers, permission.Overrides{
			PrivilegeLevel: o.PrivilegeLevel, FullTrust: o.FullTrust,
			CanWrite: o.CanWrite, CanShell: o.CanShell, CanMeta: o.CanMeta, WriteScopes: o.WriteScopes,
		})
		var err error
		if profile, err = c.Policy.Profile(def.AgentType, layers...); err != nil {
			c.plan.Refusals.Errorf(o.Pos, "permissionOverrides for %q: %v", def.Name, err)
			layers = layers[:len(layers)-1]
		}
	}
	return profile
}

// bypass applies the acknowledged bypasses to a stage's agent. They never reach
// an untrusted workflow or what it calls, which must stay read-only.
func (c *compiler) bypass(role *Role, provider *Template) {
	if slices.ContainsFunc(c.stack, func(w *definitions.Workflow) bool { return !w.File.Trusted }) {
		return
	}
	var known *string
	if provider.Constant() {
		name, _ := provider.known().(string)
		known = new(cmp.Or(name, role.Provider))
	}
	role.Profile = c.Policy.Bypass.Lift(role.Profile, known)
}
