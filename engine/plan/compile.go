package plan

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/fleet/fleet/definitions"
)

// DefaultMaxDepth is how deep workflows may call one another.
const DefaultMaxDepth = 5

// A Catalog finds the definitions that a workflow names.
type Catalog interface {
	Workflow(name string) (*definitions.Workflow, error)
	Role(name string) (*definitions.Role, error)
	Skill(name string) (*definitions.Skill, error)
	Gate(name string) (*definitions.Gate, error)
}

// Params says what a definition is compiled against.
type Params struct {
	Catalog  Catalog
	Crew     *definitions.Crew // the active crew, or nil
	MaxDepth int               // 0 for DefaultMaxDepth
	// Unchecked leaves out the checks that only predict failure, so that a stored
	// run opens even where a later version would check more.
	Unchecked bool
}

type compiler struct {
	Params
	plan     *Plan
	problems definitions.Problems
	used     map[*definitions.File]bool
	// compiled holds nil for a workflow that is still on the call stack.
	compiled map[*definitions.File]*Workflow
	stack    []string
}

func newCompiler(p Params) *compiler {
	p.MaxDepth = cmp.Or(p.MaxDepth, DefaultMaxDepth)
	return &compiler{Params: p, plan: &Plan{}, used: map[*definitions.File]bool{}, compiled: map[*definitions.File]*Workflow{}}
}

// Compile checks a workflow and returns its plan. The error, a
// definitions.Problems, holds every fault found.
func Compile(def *definitions.Workflow, p Params) (*Plan, error) {
	c := newCompiler(p)
	c.plan.Root = c.workflow(def)
	if p.Crew != nil {
		c.use(p.Crew.File)
	}
	if c.problems = c.problems.Sorted(); c.problems.Err() != nil {
		return nil, c.problems
	}
	slices.Sort(c.plan.Protect)
	c.plan.Protect = slices.Compact(c.plan.Protect)
	c.plan.Warnings = c.problems
	return c.plan, nil
}

// Check returns the errors and warnings of a definition of any kind, beyond
// those that parsing finds.
func Check(def definitions.Definition, p Params) definitions.Problems {
	c := newCompiler(p)
	switch def := def.(type) {
	case *definitions.Workflow:
		c.workflow(def)
	case *definitions.Role:
		c.role(def)
	case *definitions.Gate:
		c.gateStep(def, scope{params: def.Params, detached: true, own: true})
	case *definitions.Crew:
		c.crew(def)
	}
	return append(c.problems, c.plan.Refusals...).Sorted()
}

func (c *compiler) workflow(def *definitions.Workflow) *Workflow {
	c.use(def.File)
	c.use(def.Prompts...)
	c.compiled[def.File] = nil
	c.stack = append(c.stack, def.Name)

	w := &Workflow{Def: def, Declared: len(def.Stages), byKey: make(map[string]*Stage, len(def.Stages))}
	for _, stage := range def.Stages {
		c.declare(w.add(stage))
	}
	order, sound := c.link(w)
	if sound {
		order, sound = c.route(w, order)
	}
	inWorkflow := scope{workflow: w, params: def.Params, unordered: !sound}
	for _, s := range order {
		c.stage(s, inWorkflow)
	}
	for _, r := range def.Require {
		onParams := scope{params: def.Params}
		w.Require = append(w.Require, Requirement{c.condition(r.Check, onParams), c.value(r.Message, onParams, asText)})
	}
	w.Outputs = c.entries(def.Outputs, inWorkflow, nil).fields
	if sound {
		w.watchLoops(order)
		c.lint(w)
	}
	c.handoffs(inWorkflow)
	c.refuseUntrusted(w)

	c.stack = c.stack[:len(c.stack)-1]
	c.compiled[def.File] = w
	return w
}

func (w *Workflow) add(def *definitions.Stage) *Stage {
	s := &Stage{Def: def, Name: def.Name.Value, Index: len(w.Stages)}
	w.Stages = append(w.Stages, s)
	w.byKey[Key(s.Name)] = s
	return s
}

// callee compiles the workflow that a stage calls, or returns nil.
func (c *compiler) callee(name definitions.Text) *Workflow {
	def, err := c.Catalog.Workflow(name.Value)
	if !c.found(name, err) {
		return nil
	}
	callee, seen := c.compiled[def.File]
	if seen && callee == nil {
		c.problems.Errorf(name.Pos, "workflows may not call themselves: %s -> %s", strings.Join(c.stack, " -> "), def.Name)
		return nil
	}
	if !seen {
		callee = c.workflow(def)
	}
	if len(c.stack) == 1 && callee.depth >= c.MaxDepth && !c.Unchecked {
		c.problems.Errorf(name.Pos, "this call nests workflows %d deep; the limit is %d (AGENTS_FLEET_SUBGRAPH_MAX_DEPTH)", callee.depth+1, c.MaxDepth)
	}
	return callee
}

// found reports whether a lookup succeeded, and records why if it did not.
func (c *compiler) found(name definitions.Text, err error) bool {
	if broken, ok := errors.AsType[definitions.Problems](err); ok {
		c.problems = append(c.problems, broken...)
	} else if _, ok := errors.AsType[*definitions.UntrustedError](err); ok {
		c.plan.Refusals.Errorf(name.Pos, "%v", err)
	} else if err != nil {
		c.problems.Errorf(name.Pos, "%v", err)
	}
	return err == nil
}

func (c *compiler) use(files ...*definitions.File) {
	for _, f := range files {
		if !c.used[f] {
			c.used[f] = true
			c.plan.Files = append(c.plan.Files, f)
		}
	}
}
