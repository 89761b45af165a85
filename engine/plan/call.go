package plan

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/expression"
	"github.com/fleet/fleet/internal/suggest"
)

// callee compiles the workflow that caller names, or returns nil.
func (c *compiler) callee(name definitions.Text, caller *Workflow) *Workflow {
	if !given(name) {
		return nil
	}
	def, err := c.Catalog.Workflow(name.Value)
	if !c.found(name, err) {
		return nil
	}
	callee, seen := c.compiled[def.File]
	if seen && callee == nil {
		var cycle []string
		for _, w := range c.stack[slices.Index(c.stack, def):] {
			cycle = append(cycle, w.Name)
		}
		c.problems.Errorf(name.Pos, "workflows may not call themselves: %s -> %s; to go round again, use onSuccess or onFailure", strings.Join(cycle, " -> "), def.Name)
		return nil
	}
	if !seen {
		callee = c.workflow(def)
	}
	calls := append([]string{def.Name}, callee.calls[:min(len(callee.calls), c.MaxDepth)]...)
	if len(calls) > len(caller.calls) {
		caller.calls = calls
	}
	if len(c.stack) == 1 && len(calls) > c.MaxDepth {
		c.predict(name.Pos, "workflows may nest %d deep, and these go deeper: %s; flatten them, or raise AGENTS_FLEET_SUBGRAPH_MAX_DEPTH", c.MaxDepth, strings.Join(calls, " -> "))
	}
	return callee
}

func (c *compiler) call(s *Stage, in scope) *Step {
	step := &Step{Kind: Call, Name: s.Def.Workflow.Value, Callee: s.callee, With: c.entries(s.Def.With, in, nil)}
	if s.callee != nil {
		step.Params = s.callee.Def.Params
		c.checkArguments(step, s.Def.With, s.Def.Workflow.Pos, s.flawed)
	}
	return step
}

// checkArguments holds a step's With against its Params. If partial, some of with may be lost.
func (c *compiler) checkArguments(step *Step, with []definitions.Entry, pos definitions.Pos, partial bool) {
	params, passed := map[string]*definitions.Param{}, map[string]*Template{}
	for _, p := range step.Params {
		params[p.Key()] = p
	}
	for i, e := range with {
		key, arg := Key(e.Key.Value), step.With.fields[i].Value
		switch p := params[key]; {
		case p == nil:
			c.predict(e.Key.Pos, "%q has no param %q%s", step.Name, e.Key.Value, c.paramHint(key, params))
			partial = true
		case passed[key] != nil:
			c.predict(e.Key.Pos, "the param %q is given twice, as - and _ are alike in a name", p.Name.Value)
		default:
			passed[key] = arg
			c.checkArgument(p, arg)
		}
	}
	for _, p := range step.Params {
		if arg := passed[p.Key()]; p.Required && !partial && arg.Constant() && arg.known() == nil {
			c.predict(pos, "%q needs the param %q; give it under with", step.Name, p.Name.Value)
		}
	}
}

func (c *compiler) paramHint(key string, params map[string]*definitions.Param) string {
	if len(params) == 0 {
		return "; it declares none"
	}
	if len(c.problems) > maxHinted {
		return ""
	}
	var names []string
	for _, key := range slices.Sorted(maps.Keys(params)) {
		names = append(names, params[key].Name.Value)
	}
	return cmp.Or(suggest.Hint(key, names), suggest.Known(names))
}

func (c *compiler) checkArgument(p *definitions.Param, arg *Template) {
	want := paramType(p)
	wantsText := want.Kind == expression.String && !arg.typ.Fits(want.Kind)
	switch {
	case arg.known() != nil:
		if err := p.Check(arg.known()); err != nil && wantsText && arg.typ.Kind < expression.List {
			c.predict(arg.pos, "%v; put it in quotes", err)
		} else if err != nil {
			c.predict(arg.pos, "%v", err)
		}
	case wantsText:
		c.predict(arg.pos, "param %q takes string, and this is %s; use string()", p.Name.Value, arg.typ)
	case !arg.typ.Fits(want.Kind):
		c.predict(arg.pos, "param %q takes %s, and this is %s", p.Name.Value, want, arg.typ)
	}
}
