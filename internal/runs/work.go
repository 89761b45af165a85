package runs

import (
	"cmp"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/journal"
)

// An ending is a unit of a stage as one of its steps finishes, which may be its last.
type ending struct {
	place   machine.Place
	time    int64
	results []*machine.Result // by step
	judges  []machine.Address // if it is a stage of gates
}

// noteWork must see each new event before the machine does. The turns of a conversation are no work.
func (r *Run) noteWork(e machine.Event, c *config.Config) {
	if e.Kind == machine.Cancel && r.Dispatch != nil && r.Machine.Root().Stages[0].Last == nil {
		r.EndWork(journal.Work{Step: soloStage, Kind: journal.Dispatched, Outcome: journal.Steered, Ended: e.Time})
	}
	if e.Kind != machine.Started && e.Kind != machine.Finished && e.Kind != machine.Steered || r.visitor && r.Dispatch == nil {
		return
	}
	place := r.Machine.Locate(e.Address)
	if place.Step == nil {
		return
	}
	judges := judgedBy(place)
	if judges == nil && place.Plan.Steps[0].Kind != plan.Agent {
		return
	}
	switch step := place.Planned(); {
	case e.Kind == machine.Steered:
		r.SteerWork(workKey(e.Address))
	case e.Kind == machine.Finished:
		end := ending{place, e.Time, nil, judges}
		for _, s := range place.Unit.Steps {
			end.results = append(end.results, s.Result)
		}
		end.results[e.Step] = e.Result
		r.endings = append(r.endings, end)
	case step.Kind == plan.Agent:
		r.BeginWork(journal.Work{
			Step: workKey(e.Address), Latest: e.String(), Agent: r.agentAt(step, e.Inputs, c), Type: taskType(step.Role.AgentType),
			Title: r.Workflow + ": " + workKey(e.Address), Kind: r.workKind(place.Plan, func(int) bool { return true }), Began: e.Time,
		})
	}
}

// judgedBy returns the work that a stage of gates passes judgement on: that of
// the agents that can edit in the stage before it, as they last ran.
func judgedBy(gates machine.Place) (work []machine.Address) {
	before := gates.Plan.From
	if gates.Plan.Work > 0 || before == nil || before.ForEach != nil || gates.Frame.Stages[before.Index].Status == machine.Skipped {
		return nil
	}
	for i, step := range before.Steps {
		if step.Kind == plan.Agent && step.Edits() {
			work = append(work, machine.Address{Path: gates.At.Path, Stage: before.Name, Visit: gates.Frame.Stages[before.Index].Visits, Step: i})
		}
	}
	return work
}

// settleWork ends the work of the units that the machine has finished with.
func (r *Run) settleWork() {
	last := map[*machine.Unit]int{}
	for i, end := range r.endings {
		last[end.place.Unit] = i
	}
	for i, end := range r.endings {
		unit := end.place.Unit
		if unit.Result == nil || last[unit] != i {
			continue
		}
		at := end.place.At
		kind := r.workKind(end.place.Plan, func(gate int) bool { return end.results[gate] == nil || !end.results[gate].Omitted })
		for _, work := range end.judges {
			if kind == journal.Gated && (unit.Result.OK() || unit.Result.Reason == machine.ReasonGate) {
				r.JudgeWork(workKey(work), unit.Result.OK())
			}
		}
		for at.Step = range end.place.Plan.Work {
			failure := unit.Result.Failure
			if own := end.results[at.Step]; own != nil && !own.OK() {
				failure = own.Failure
			}
			r.EndWork(journal.Work{Step: workKey(at), Kind: kind, Outcome: outcomeOf(failure), Ended: end.time})
		}
	}
	r.endings = nil
}

// workKind says what a stage's end proves, given which of its gates apply.
func (r *Run) workKind(s *plan.Stage, applies func(step int) bool) string {
	if r.Dispatch != nil {
		return journal.Dispatched
	}
	for i, step := range s.Steps {
		if step.IsGate() && applies(i) {
			return journal.Gated
		}
	}
	return journal.Ungated
}

func workKey(at machine.Address) string {
	at.Attempt = 0
	return at.String()
}

func outcomeOf(f machine.Failure) string {
	switch f.Reason {
	case "":
		return journal.Success
	case machine.ReasonRejected:
		return journal.Steered
	case machine.ReasonTimeout, machine.ReasonStalled:
		return journal.Timeout
	}
	return journal.Failure
}

func taskType(agentType string) string {
	return cmp.Or(map[string]string{"coder": "code", "reviewer": "review", "researcher": "research", "explorer": "research", "tester": "qa"}[agentType], "general")
}

// agentAt is agentName for a step that was started with these inputs.
func (r *Run) agentAt(step *plan.Step, inputs value.Value, c *config.Config) string {
	in, known := step.KnownChoice()
	if !known {
		data, _ := r.Decode(inputs) // the step itself reports any damage
		in = plan.InputsOf(data)
	}
	return agentName(c, step, in)
}

// agentName says who does a step: the standing agent that is its provider, or else its role.
func agentName(c *config.Config, step *plan.Step, in plan.Inputs) string {
	if gateway, is := gatewayNamed(c, cmp.Or(in.Provider, step.Role.Provider, c.Provider)); is {
		return gateway.Name
	}
	return step.Name
}
