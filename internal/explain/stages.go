package explain

import (
	"cmp"
	"slices"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/gates"
	"github.com/fleet/fleet/internal/permission"
	"github.com/fleet/fleet/stages"
)

// A Callee is a workflow that the one explained calls, directly or not.
type Callee struct {
	Name   string  `json:"name"`
	Stages []Stage `json:"stages"`
	// Budgets are its own, of which each call has one. They differ where its params do.
	Budgets []Budget `json:"budgets,omitempty"`
}

// A Stage is what one stage does. Its templates are as they were written.
type Stage struct {
	Name string `json:"name"`
	// MostVisits is a number or a formula in n. It is absent in a callee.
	MostVisits string `json:"mostVisits,omitempty"`
	MayEdit    any    `json:"mayEdit,omitempty"`
	MayAdd     any    `json:"mayAdd,omitempty"`
	Steps      []Step `json:"steps"`
}

// A Step is an agent, a command, a gate or some other piece of a stage's work.
type Step struct {
	Kind plan.StepKind `json:"kind"`
	Name string        `json:"name,omitempty"`

	Role        string `json:"role,omitempty"`
	AgentType   string `json:"agentType,omitempty"`
	Permissions string `json:"permissions,omitempty"`
	Model       string `json:"model,omitempty"`
	Provider    string `json:"provider,omitempty"`
	Effort      string `json:"effort,omitempty"`
	System      string `json:"system,omitempty"`
	Prompt      string `json:"prompt,omitempty"` // also a question

	MCPServers []string `json:"mcpServers,omitempty"`

	Script string `json:"script,omitempty"`
	Check  string `json:"check,omitempty"`
	// Keys are those of an intake or a GitHub action.
	Keys map[string]any `json:"keys,omitempty"`

	profile permission.Profile
}

func (x *Explanation) workflow(def *definitions.Workflow, q Request) error {
	p, err := x.compile(def, q)
	if err != nil {
		return err
	}
	x.Description, x.Params, x.Protect = def.Description, paramsOf(def.Params, q.Params), p.Protect
	x.Stages, x.WorstCase = q.stagesOf(p.Root), Worst(p.Root, q.Params, q.DefaultTimeout)
	var budgets map[*plan.Workflow][]Budget
	x.Budget, budgets = q.budgetsOf(p.Root)
	for i, visits := range x.WorstCase.visits {
		x.Stages[i].MostVisits = visits.String()
	}
	seen := map[*plan.Workflow]bool{}
	for queue := []*plan.Workflow{p.Root}; len(queue) > 0; queue = queue[1:] {
		for _, s := range queue[0].Stages {
			if callee := s.Steps[0].Callee; callee != nil && !seen[callee] {
				seen[callee], queue = true, append(queue, callee)
				x.Calls = append(x.Calls, Callee{callee.Def.Name, q.stagesOf(callee), budgets[callee]})
			}
		}
	}
	return nil
}

func (q Request) stagesOf(w *plan.Workflow) (list []Stage) {
	for _, s := range w.Stages {
		list = append(list, Stage{Name: s.Name, MayEdit: s.Def.MayEdit.Data(), MayAdd: s.Def.MayAdd.Data(), Steps: q.stepsOf(s)})
	}
	return list
}

func (q Request) stepsOf(s *plan.Stage) (list []Step) {
	for _, step := range s.Steps {
		sources := map[string]any{}
		for _, f := range step.Inputs.Fields() {
			sources[f.Key] = step.Inputs.Source(f.Key)
		}
		in, shown := plan.InputsOf(sources), Step{Kind: step.Kind, Name: step.Name, Script: step.Script}
		switch step.Kind {
		case plan.Agent:
			shown.Prompt = in.Prompt + stages.SchemaRequest(s.Schema)
		case plan.JudgeGate:
			shown.Prompt = judgePrompt(in)
		case plan.Intake:
			if def := s.Intake(); def != nil {
				shown = intakeStep(def)
			}
		case plan.GitHub:
			shown.Keys = argumentsOf(s.Def.GitHub)
		case plan.Tasks:
			shown.Keys = argumentsOf(s.Def.Tasks)
		case plan.Ask:
			shown.Prompt = in.Prompt
		case plan.CheckGate:
			shown.Check = in.Prompt
		}
		if role := step.Role; role != nil {
			shown.Role, shown.AgentType = role.Name, role.AgentType
			shown.System, _ = q.System(step, in) // Admit has said why it is refused
			shown.profile, shown.Permissions = role.Profile, role.Profile.String()
			shown.MCPServers = q.serversOf(role.Servers)
			shown.Model, shown.Provider, shown.Effort = cmp.Or(in.Model, role.Model), cmp.Or(in.Provider, role.Provider), cmp.Or(in.Effort, role.Effort)
		}
		list = append(list, shown)
	}
	return list
}

// serversOf returns the servers that an agent gets, and those it names that cannot be used yet.
func (q Request) serversOf(g plan.Grant) []string {
	names := slices.DeleteFunc(slices.Clone(q.Servers), func(name string) bool { return !g.Allows(name, q.MCPBypass) })
	for _, name := range g.Names {
		if !slices.Contains(names, name.Value) {
			names = append(names, name.Value)
		}
	}
	return names
}

func judgePrompt(in plan.Inputs) string {
	return gates.JudgePrompt(in) + stages.SchemaRequest(gates.VerdictSchema())
}

// asJudge turns a role's step into that of a gate which it judges. A judge never edits.
func (s Step) asJudge(gate *definitions.Gate) Step {
	s.profile.CanWrite = false
	s.Kind, s.Name, s.Permissions = plan.JudgeGate, gate.Name, s.profile.String()
	s.Prompt = judgePrompt(plan.Inputs{Prompt: gate.Rubric.Value})
	return s
}
