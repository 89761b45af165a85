package plan

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/fleet/fleet/definitions"
)

func (c *compiler) agents(s *Stage, in scope) []*Step {
	def := s.Def
	provider, fallback := c.value(def.Provider, in, asText), c.value(def.Fallback, in, asText)
	c.checkProviders(provider.knownText(), fallback.knownText())
	inputs := object(
		Field{InPrompt, c.prompt(s, in)},
		Field{inModel, c.value(def.Model, in, asText)},
		Field{inProvider, provider},
		Field{inFallback, fallback},
		Field{inEffort, c.value(def.Effort, in, asEffort)},
		Field{InMayEdit, c.value(def.MayEdit, in, asGlobs)},
		Field{InMayAdd, c.value(def.MayAdd, in, asGlobs)},
	)
	var steps []*Step
	for _, name := range def.Agents {
		role, found := c.agent(name, def.Skills, def.Overrides)
		if found {
			c.bypass(role, provider)
		}
		steps = append(steps, &Step{Kind: Agent, Name: name.Value, Role: role, Inputs: inputs})
	}
	return steps
}

// agent resolves a member of the active crew, a role, or an agent type. For a
// name that is none of them it gives a role with no rights.
func (c *compiler) agent(name definitions.Text, skills []definitions.Text, overrides ...*definitions.Overrides) (_ *Role, found bool) {
	var model string
	var members []string
	if c.Crew != nil {
		for _, m := range c.Crew.Members {
			if members = append(members, m.Name.Value); m.Name.Value == name.Value {
				name, model, skills, members = m.Role, m.Model, slices.Concat(m.Skills, skills), nil
				break
			}
		}
	}
	def, found := c.roleNamed(name, members...)
	role := c.role(def, skills...)
	role.Model = cmp.Or(model, role.Model)
	if found {
		c.checkPolicy(role.AgentType, name.Pos)
		role.Profile = c.profile(def, overrides...)
		role.Servers = c.grant(def, role.Profile)
	}
	return role, found
}

// roleNamed stands in a bare agent type for a role that is not defined.
func (c *compiler) roleNamed(name definitions.Text, others ...string) (_ *definitions.Role, found bool) {
	def, err := c.Catalog.Role(name.Value)
	if err == nil {
		c.use(def.File)
		return def, true
	}
	if _, broken := errors.AsType[definitions.Problems](err); !broken && slices.Contains(definitions.AgentTypes, name.Value) {
		return &definitions.Role{Name: name.Value, AgentType: name.Value}, true
	}
	return &definitions.Role{Name: name.Value}, c.found(name, err, append(others, definitions.AgentTypes...)...)
}

func (c *compiler) role(def *definitions.Role, moreSkills ...definitions.Text) *Role {
	role := &Role{Name: def.Name, AgentType: def.AgentType, Model: def.Model, Provider: def.Provider.Value, Fallback: def.Fallback.Value, Effort: def.Effort, System: strings.TrimSpace(def.Prompt)}
	c.profile(def) // for its refusals
	c.checkProviders(def.Provider, def.Fallback)
	added := map[string]bool{}
	for _, name := range slices.Concat(def.Skills, moreSkills) {
		skill, err := c.Catalog.Skill(name.Value)
		if c.found(name, err) && !added[skill.Name] {
			added[skill.Name] = true
			c.use(skill.File)
			role.System = strings.TrimSpace(role.System + "\n\n# Skill: " + skill.Name + "\n\n" + strings.TrimSpace(skill.Instructions))
		}
	}
	return role
}

func (c *compiler) crew(def *definitions.Crew) {
	for _, m := range def.Members {
		role, _ := c.roleNamed(m.Role)
		c.role(role, m.Skills...)
	}
	if given(def.Coordinator) {
		c.roleNamed(def.Coordinator)
	}
	for _, route := range append([]definitions.Route{{Workflow: def.Workflow}}, def.Workflows...) {
		if name := route.Workflow; given(name) {
			_, err := c.Catalog.Workflow(name.Value)
			c.found(name, err)
		}
	}
}
