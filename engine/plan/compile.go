package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/internal/permission"
	"github.com/fleet/fleet/internal/suggest"
)

// DefaultMaxDepth is how deep workflows may call one another.
const DefaultMaxDepth = 5

// A Catalog finds the definitions that a workflow names.
type Catalog interface {
	Workflow(name string) (*definitions.Workflow, error)
	Role(name string) (*definitions.Role, error)
	Skill(name string) (*definitions.Skill, error)
	Gate(name string) (*definitions.Gate, error)
	Intake(name string) (*definitions.Intake, error)
}

// Params says what a definition is compiled against.
type Params struct {
	Catalog  Catalog
	Crew     *definitions.Crew // the active crew, or nil
	MaxDepth int               // 0 for DefaultMaxDepth
	// Policy is what the settings say about agents' permissions.
	Policy permission.Policy
	// CheckProvider, if set, says why a name is no provider's, for a warning.
	CheckProvider func(name string) error
	// Gates are those that data may name.
	Gates []string
	// Isolate gives the workflow a worktree even if it asks for none.
	Isolate bool
	// Unchecked leaves out the checks that only predict failure, so that a stored
	// run opens even where a later version would check more.
	Unchecked bool
	// Parsed holds the problems that parsing found in the definition, so that
	// Check can leave out the errors that may only follow from them.
	Parsed definitions.Problems
	// Cache, if set, spares compilations the work that they have in common.
	Cache *Cache
}

type compiler struct {
	Params
	plan     *Plan
	problems definitions.Problems
	used     map[*definitions.File]bool
	// compiled holds nil for a workflow that is still on the call stack.
	compiled map[*definitions.File]*Workflow
	stack    []*definitions.Workflow
	mapTypes types // the latest, by first key
	// hasIntake asks for types even when Unchecked, as FanOuts follows items by them.
	hasIntake bool
	site      *Site // set only by SiteOf
}

func newCompiler(p Params) *compiler {
	p.MaxDepth = cmp.Or(p.MaxDepth, DefaultMaxDepth)
	if p.Cache == nil {
		p.Cache = new(Cache)
	}
	return &compiler{Params: p, plan: &Plan{params: p}, used: map[*definitions.File]bool{}, compiled: map[*definitions.File]*Workflow{}, mapTypes: types{}}
}

// Compile checks a workflow and returns its plan. The error, a
// definitions.Problems, holds every fault found.
func Compile(def *definitions.Workflow, p Params) (*Plan, error) {
	c := newCompiler(p)
	c.plan.Root = c.workflow(def)
	if p.Crew != nil {
		c.use(p.Crew.File)
	}
	if err := c.problems.Err(); err != nil {
		return nil, err
	}
	slices.Sort(c.plan.Protect)
	c.plan.Protect = slices.Compact(c.plan.Protect)
	c.plan.Warnings = c.problems.Sorted()
	return c.plan, nil
}

// Check returns the warnings of a definition of any kind, and its errors
// beyond those that parsing finds. The definition may be nil or partly parsed.
func Check(def definitions.Definition, p Params) definitions.Problems {
	return newCompiler(p).check(def)
}

func (c *compiler) check(def definitions.Definition) definitions.Problems {
	if def == nil {
		return nil
	}
	c.use(def.Source())
	switch def := def.(type) {
	case *definitions.Workflow:
		c.workflow(def)
	case *definitions.Role:
		c.role(def)
	case *definitions.Gate:
		c.protect(def)
		c.gateAlone(def, len(def.Params) == 0 && c.Parsed.Err() != nil)
	case *definitions.Intake:
		c.intakeStep(def, scope{params: paramsType(def.Params, len(def.Params) == 0 && c.Parsed.Err() != nil), detached: true})
	case *definitions.Crew:
		c.crew(def)
	}
	return append(c.problems, c.plan.Refusals...).Sorted()
}

func (c *compiler) workflow(def *definitions.Workflow) *Workflow {
	c.use(def.File)
	c.use(def.Prompts...)
	c.compiled[def.File] = nil
	c.stack = append(c.stack, def)

	w := &Workflow{Def: def, Declared: len(def.Stages), byKey: make(map[string]*Stage, len(def.Stages))}
	for _, stage := range def.Stages {
		w.add(stage)
	}
	w.noteFlaws(c.Parsed)
	for _, s := range w.Stages {
		c.declare(w, s)
	}
	order := c.graph(w)

	onParams := scope{params: paramsType(def.Params, w.paramsLost)}
	inWorkflow := scope{params: onParams.params, workflow: w}
	w.timeout = c.value(def.PhaseTimeoutMs, onParams, asMillis)
	w.budget = c.budget(def.Budget, onParams)
	for _, r := range def.Require {
		w.Require = append(w.Require, Requirement{c.condition(r.Check, onParams), c.value(r.Message, onParams, asText)})
	}
	for _, s := range order {
		c.stage(s, inWorkflow)
	}
	w.Outputs = c.entries(def.Outputs, inWorkflow, nil).fields
	if !w.unordered {
		w.watchLoops(order)
	}
	c.lint(w)
	c.isolate(w, onParams, func() { c.handoffs(inWorkflow) })
	w.markRivals(order)
	c.refuseUntrusted(w)
	if !def.File.Trusted {
		w.barServers()
	}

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

// predict reports an error that does not keep a plan from being made.
func (c *compiler) predict(pos definitions.Pos, format string, args ...any) {
	if !c.Unchecked {
		c.problems.Errorf(pos, format, args...)
	}
}

// found reports whether a lookup succeeded, and records why if it did not.
// Others are further names that could have been meant.
func (c *compiler) found(name definitions.Text, err error, others ...string) bool {
	if err == nil {
		return true
	}
	if broken, ok := errors.AsType[definitions.Problems](err); ok {
		c.problems = append(c.problems, broken...)
	} else if _, ok := errors.AsType[*definitions.UntrustedError](err); ok {
		c.plan.Refusals.Errorf(name.Pos, "%v", err)
	} else if missing, ok := errors.AsType[*definitions.NotFoundError](err); ok {
		c.problems.Errorf(name.Pos, "unknown %s %q%s", missing.Kind, name.Value, insteadOf(missing, others))
	} else {
		c.problems.Errorf(name.Pos, "%v", err)
	}
	return false
}

func insteadOf(missing *definitions.NotFoundError, others []string) string {
	switch hint := suggest.Hint(missing.Name, slices.Concat(missing.Known, others)); {
	case hint != "":
		return hint
	case missing.Kind == definitions.KindGate && strings.ContainsAny(missing.Name, " /"):
		return "; to run a command as a gate, write { run: COMMAND }"
	case strings.HasSuffix(missing.Name, ".md"):
		return "; give its name, not its file"
	}
	return fmt.Sprintf("; `fleet list %ss` shows what there is", missing.Kind)
}

func (c *compiler) use(files ...*definitions.File) {
	for _, f := range files {
		if !c.used[f] {
			c.used[f] = true
			c.plan.Files = append(c.plan.Files, f)
			c.problems = append(c.problems, f.Warnings()...)
		}
	}
}

// given reports whether a text was written, and could be read.
func given(text definitions.Text) bool { return text.Pos.File != nil }
