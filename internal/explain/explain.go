// Package explain says what a definition will do before anything runs: where it
// came from, what its agents are told and may do, and the most that it can cost.
package explain

import (
	"cmp"
	"slices"
	"time"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/plan"
)

// An Explanation describes a definition. Beside its origin, it has the fields of its kind.
type Explanation struct {
	Kind        definitions.Kind `json:"kind"`
	Name        string           `json:"name"`
	Description string           `json:"description"`
	Origin
	// Shadows are the files of the same name that it is used in place of.
	Shadows []Origin `json:"shadows"`
	// Refusals say why it would not run. The rest describes it as if the project were allowed.
	Refusals []string `json:"refusals,omitempty"`

	Uses      []Use      `json:"uses,omitempty"`
	Params    []Param    `json:"params,omitempty"`
	Stages    []Stage    `json:"stages,omitempty"`
	Calls     []Callee   `json:"calls,omitempty"`
	Protect   []string   `json:"protect,omitempty"`
	Budget    *Budget    `json:"budget,omitempty"`
	WorstCase *WorstCase `json:"worstCase,omitempty"`

	// Steps holds a role's agent, a gate's step, or a crew's members.
	Steps []Step `json:"steps,omitempty"`
	// Text is a skill's instructions, or a crew's notes.
	Text string `json:"text,omitempty"`
	// Routes are the workflows that a crew runs, by command. "" is its default.
	Routes map[string]string `json:"routes,omitempty"`
}

// An Origin is where a file came from.
type Origin struct {
	Tier    definitions.Tier `json:"tier"`
	Path    string           `json:"path"`
	Trusted bool             `json:"trusted"`
}

func originOf(f *definitions.File) Origin { return Origin{f.Tier, f.Path, f.Trusted} }

// A Use is another file that a definition rests on.
type Use struct {
	Kind definitions.Kind `json:"kind"`
	Name string           `json:"name"`
	Origin
}

// A Param is an input, with its value if that is known.
type Param struct {
	Name  string `json:"name"`
	Value any    `json:"value"`
	Known bool   `json:"known"`
}

// A Request names a definition and says what it is read against.
type Request struct {
	Definition definitions.Definition
	// Catalog is what the definition was found in, and Plan what it is compiled
	// against. If trust refuses that, it is compiled against Review instead.
	Catalog        *definitions.Catalog
	Plan, Review   plan.Params
	Params         map[string]any // of a workflow, by key
	DefaultTimeout time.Duration
	// Budget lays the settings over a workflow's own.
	Budget func(own plan.Budget) plan.Budget
	// Servers are the MCP servers that can be used. MCPBypass lifts the lists of who may.
	Servers   []string
	MCPBypass bool
	// System gives an agent's whole system prompt, and Admit says why the settings refuse a plan's agents.
	System func(*plan.Step, plan.Inputs) (string, error)
	Admit  func(*plan.Plan) error
}

// Explain describes a definition. The error is a definitions.Problems.
func Explain(q Request) (*Explanation, error) {
	file := q.Definition.Source()
	x := &Explanation{Kind: file.Kind, Name: file.Name, Origin: originOf(file), Shadows: []Origin{}}
	for _, l := range slices.Backward(q.Catalog.List(file.Kind)) {
		if l.File.Name == file.Name && l.File != file && file.Tier != definitions.Direct {
			x.Shadows = append(x.Shadows, originOf(l.File))
		}
	}
	if w, ok := q.Definition.(*definitions.Workflow); ok {
		return x, x.workflow(w, q)
	}
	if err := plan.Check(q.Definition, q.Review).Err(); err != nil {
		return nil, err
	}
	switch def := q.Definition.(type) {
	case *definitions.Skill:
		x.Description, x.Text = def.Description, def.Instructions
	case *definitions.Role:
		x.Description, q.Plan.Crew, q.Review.Crew = def.Description, nil, nil
		q.Plan.Catalog, q.Review.Catalog = withRole{q.Plan.Catalog, def}, withRole{q.Review.Catalog, def}
		return x, x.agents(q, definitions.Text{Value: def.Name})
	case *definitions.Gate:
		return x, x.gate(def, q)
	case *definitions.Intake:
		x.Description, x.Params, x.Steps = def.Description, paramsOf(def.Params, nil), []Step{intakeStep(def)}
	case *definitions.Crew:
		return x, x.crew(def, q)
	}
	return x, nil
}

func (x *Explanation) compile(w *definitions.Workflow, q Request) (*plan.Plan, error) {
	p, err := plan.Compile(w, q.Plan)
	if err == nil && len(p.Refusals) > 0 {
		for _, refusal := range p.Refusals.Sorted() {
			x.Refusals = append(x.Refusals, refusal.Message)
		}
		p, err = plan.Compile(w, q.Review)
	}
	if err != nil {
		return nil, err
	}
	if err := q.Admit(p); err != nil {
		x.Refusals = append(x.Refusals, err.Error())
	}
	for _, f := range p.Files[1:] {
		if f.Path != x.Path {
			x.Uses = append(x.Uses, Use{f.Kind, f.Name, originOf(f)})
		}
	}
	return p, nil
}

func paramsOf(declared definitions.Params, given map[string]any) (list []Param) {
	known := bind(declared, given, nil)
	for _, p := range declared {
		data, ok := known[p.Key()]
		list = append(list, Param{p.Name.Value, data, ok})
	}
	return list
}

// withRole is a catalog in which one role, which may have been named by its path, wins its name.
type withRole struct {
	plan.Catalog
	role *definitions.Role
}

func (c withRole) Role(string) (*definitions.Role, error) { return c.role, nil }

// agents composes roles or members as a stage that named them would.
func (x *Explanation) agents(q Request, names ...definitions.Text) error {
	file := &definitions.File{Kind: definitions.KindWorkflow, Path: x.Path, Text: q.Definition.Source().Text, Trusted: true}
	here := definitions.Pos{File: file, Line: 1, Column: 1}
	for i := range names {
		names[i].Pos = cmp.Or(names[i].Pos, here)
	}
	stage := &definitions.Stage{Name: definitions.Text{Value: "stage", Pos: here}, Kind: definitions.Agents, Agents: names, Prompt: definitions.Text{Pos: here}}
	p, err := x.compile(&definitions.Workflow{File: file, Stages: []*definitions.Stage{stage}}, q)
	if err == nil {
		x.Steps = q.stepsOf(p.Root.Stages[0])
	}
	return err
}

func (x *Explanation) gate(def *definitions.Gate, q Request) error {
	x.Description, x.Params = def.Description, paramsOf(def.Params, nil)
	for _, glob := range def.Protect {
		x.Protect = append(x.Protect, glob.Value)
	}
	switch {
	case def.Run.Value != "":
		x.Steps = []Step{{Kind: plan.RunGate, Name: def.Name, Script: def.Run.Value}}
	case def.Check.Value != "":
		x.Steps = []Step{{Kind: plan.CheckGate, Name: def.Name, Check: def.Check.Value}}
	default:
		q.System = func(judge *plan.Step, _ plan.Inputs) (string, error) { return judge.Role.System, nil }
		if err := x.agents(q, def.Judge); err != nil {
			return err
		}
		x.Steps[0] = x.Steps[0].asJudge(def)
	}
	return nil
}

func (x *Explanation) crew(def *definitions.Crew, q Request) error {
	x.Description, x.Text, x.Routes = def.Description, def.Notes, map[string]string{}
	for _, route := range append([]definitions.Route{{Workflow: def.Workflow}}, def.Workflows...) {
		if route.Workflow.Value != "" {
			x.Routes[route.Command] = route.Workflow.Value
		}
	}
	var names []definitions.Text
	if def.Coordinator.Value != "" {
		names = append(names, def.Coordinator)
	}
	for _, m := range def.Members {
		names = append(names, m.Name)
	}
	if q.Plan.Crew, q.Review.Crew = def, def; names == nil {
		return nil
	}
	return x.agents(q, names...)
}
