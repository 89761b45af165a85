package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/internal/permission"
)

func (c *compiler) agents(s *Stage, in scope) []*Step {
	def := s.Def
	inputs := object(
		Field{InPrompt, c.prompt(s, in)},
		Field{inModel, c.value(def.Model, in, asText)},
		Field{inProvider, c.value(def.Provider, in, asText)},
		Field{inEffort, c.value(def.Effort, in, asEffort)},
		Field{InMayEdit, c.value(def.MayEdit, in, asGlobs)},
		Field{InMayAdd, c.value(def.MayAdd, in, asGlobs)},
	)
	var steps []*Step
	for _, name := range def.Agents {
		role := c.agent(name, def.Skills)
		c.narrow(role, def.Overrides)
		steps = append(steps, &Step{Kind: Agent, Name: name.Value, Role: role, Inputs: inputs})
	}
	return steps
}

// agent resolves a member of the active crew, a role, or an agent type.
func (c *compiler) agent(name definitions.Text, skills []definitions.Text) *Role {
	var model string
	if c.Crew != nil {
		for _, m := range c.Crew.Members {
			if m.Name.Value == name.Value {
				name, model, skills = m.Role, m.Model, slices.Concat(m.Skills, skills)
				break
			}
		}
	}
	role := c.role(c.roleNamed(name), skills...)
	role.Model = cmp.Or(model, role.Model)
	return role
}

// roleNamed stands in a bare agent type for a role that is not defined.
func (c *compiler) roleNamed(name definitions.Text) *definitions.Role {
	def, err := c.Catalog.Role(name.Value)
	if _, broken := err.(definitions.Problems); err != nil && !broken && slices.Contains(definitions.AgentTypes, name.Value) { //nolint:errorlint // the catalog does not wrap
		return &definitions.Role{Name: name.Value, AgentType: name.Value}
	}
	if !c.found(name, err) {
		return &definitions.Role{Name: name.Value, AgentType: "explorer"}
	}
	c.use(def.File)
	return def
}

func (c *compiler) role(def *definitions.Role, moreSkills ...definitions.Text) *Role {
	role := &Role{Name: def.Name, AgentType: def.AgentType, Model: def.Model, Provider: def.Provider, Effort: def.Effort, System: strings.TrimSpace(def.Prompt)}
	role.Profile, _ = permission.For(def.AgentType) // the parser knows the same types
	c.narrow(role, def.Overrides)
	added := map[string]bool{}
	for _, name := range slices.Concat(def.Skills, moreSkills) {
		skill, err := c.Catalog.Skill(name.Value)
		if c.found(name, err) && !added[skill.Name] {
			added[skill.Name] = true
			c.use(skill.File)
			role.System = strings.TrimSpace(fmt.Sprintf("%s\n\n# Skill: %s\n\n%s", role.System, skill.Name, strings.TrimSpace(skill.Instructions)))
		}
	}
	return role
}

func (c *compiler) narrow(role *Role, o *definitions.Overrides) {
	if o == nil {
		return
	}
	narrowed, err := role.Profile.Narrow(permission.Overrides{CanWrite: o.CanWrite, CanShell: o.CanShell, CanMeta: o.CanMeta, WriteScopes: o.WriteScopes})
	if err != nil {
		c.plan.Refusals.Errorf(o.Pos, "permissionOverrides for %q: %v", role.Name, err)
		return
	}
	role.Profile = narrowed
}

func (c *compiler) crew(def *definitions.Crew) {
	for _, m := range def.Members {
		c.role(c.roleNamed(m.Role), m.Skills...)
	}
	if def.Coordinator.Value != "" {
		c.roleNamed(def.Coordinator)
	}
	for _, route := range append([]definitions.Route{{Workflow: def.Workflow}}, def.Workflows...) {
		if name := route.Workflow; name.Value != "" {
			_, err := c.Catalog.Workflow(name.Value)
			c.found(name, err)
		}
	}
}

// prompt compiles a stage's own prompt, or else makes one of the workflow's
// body, the stage's name and its predecessors' results.
func (c *compiler) prompt(s *Stage, in scope) *Template {
	if s.Def.Prompt.Pos.File != nil {
		return c.text(s.Def.Prompt, in, asText)
	}
	task := fmt.Sprintf("\n\n# Your stage: %s", s.Name)
	if in.item {
		task += "\n\n## Your item\n\n{{ item }}"
	}
	parts := []*Template{c.body(in), c.builtin(task, in)}
	shown := map[*Stage]bool{}
	for _, before := range slices.Concat(s.After, s.arrivals) {
		if !shown[before] {
			shown[before] = true
			parts = append(parts, c.builtin(fmt.Sprintf("\n\n## Result of %s ({{ stages[%[2]q].status }})\n\n{{ stages[%[2]q].text }}", before.Name, Key(before.Name)), in))
		}
	}
	return joined(parts...)
}

// body compiles the workflow's whole body as a prompt. Other stages' sections
// may read what this stage cannot; then the body is given as it is written.
func (c *compiler) body(in scope) *Template {
	def := in.workflow.Def
	before := len(c.problems)
	t := c.text(def.Body, in, asText)
	hasSection := func(s *definitions.Stage) bool {
		return s.Prompt.Pos.File == def.File && s.Prompt.Pos.Line >= def.Body.Pos.Line
	}
	if len(c.problems) > before && slices.ContainsFunc(def.Stages, hasSection) {
		c.problems = c.problems[:before]
		return literal(def.Body.Value)
	}
	return t
}

// builtin compiles a template that fleet writes on a stage's behalf.
func (c *compiler) builtin(source string, in scope) *Template {
	in.unordered = true
	pos := definitions.Pos{File: in.workflow.Def.File, Line: 1, Column: 1}
	if in.stage != nil {
		pos = in.stage.Def.Name.Pos
	}
	return c.text(definitions.Text{Value: source, Pos: pos}, in, nil)
}
