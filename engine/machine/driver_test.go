package machine_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"pgregory.net/rapid"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
)

// A job is a command that the driver has not finished with.
type job struct {
	machine.Command
	phase machine.StepPhase // queued until an event answers it
}

// A driver answers a machine's commands from a script, in a random order, and
// now and then has a step interrupted or held first.
type driver struct {
	t      rapid.TB
	m      *machine.Machine
	random *rand.Rand
	script map[machine.Command][]answer
	jobs   []job
	tree   int
	// apply stands for m.Apply, so that a test can look at each event.
	apply func(machine.Event) ([]machine.Command, error)
}

func (d *driver) run() {
	for d.send(machine.Event{Kind: machine.Began}); len(d.jobs) > 0; {
		i := d.random.IntN(len(d.jobs))
		j := d.jobs[i]
		if j.Kind == machine.Start {
			d.advance(i)
			continue
		}
		d.jobs = slices.Delete(d.jobs, i, i+1)
		d.send(d.evaluate(j.Command))
	}
	if len(d.script) > 0 {
		d.t.Fatalf("the machine never asked for %v", slices.Collect(maps.Keys(d.script)))
	}
}

func (d *driver) send(e machine.Event) []machine.Command {
	commands, err := d.apply(e)
	if err != nil {
		d.t.Fatal(err)
	}
	for _, c := range commands {
		if c.Kind != machine.Measure && d.script[c] == nil {
			d.t.Fatalf("after %s %s, the machine asks for %v and the model does not", e.Kind, e.Address, c)
		}
		d.jobs = append(d.jobs, job{c, machine.StepQueued})
	}
	return commands
}

func (d *driver) take(c machine.Command) answer {
	a := d.script[c][0]
	if d.script[c] = d.script[c][1:]; len(d.script[c]) == 0 {
		delete(d.script, c)
	}
	return a
}

var answeredBy = map[machine.CommandKind]machine.EventKind{
	machine.Measure: machine.Measured, machine.Enter: machine.Entered, machine.Match: machine.Matched, machine.Conclude: machine.Concluded,
}

func (d *driver) evaluate(c machine.Command) machine.Event {
	e := machine.Event{Kind: answeredBy[c.Kind], Address: c.At}
	if c.Kind == machine.Measure {
		e.Tree = fmt.Sprint("tree ", d.tree)
		return e
	}
	a := d.take(c)
	e.Holds, e.MaxPasses = a.verdict == yes, a.maxPasses
	switch {
	case a.verdict == broken:
		e.Error = "it cannot be evaluated"
	case c.Kind == machine.Conclude:
		e.Outputs = value.Of(map[string]any{"flag": "<&>"})
	case c.Kind == machine.Enter:
		e.Settings = settingsOf(d.m.Locate(c.At).Plan)
		for i := range a.items {
			e.Items = append(e.Items, value.Of([]any{nil, "\xff", 2, []any{}}[i]))
		}
	}
	return e
}

func settingsOf(s *plan.Stage) plan.Settings {
	constants, _ := s.Settings.Eval(nil)
	return plan.SettingsOf(constants)
}

// advance moves a step on by one event.
func (d *driver) advance(i int) {
	j, place := d.jobs[i], d.m.Locate(d.jobs[i].At)
	a := d.script[j.Command][0]
	d.checkFrom(place, a)
	d.checkWidth(j.At, a.node)
	e := machine.Event{Address: j.At, Inputs: value.Of(j.At.String()), Result: &machine.Result{}}
	queued, mishap := j.phase == machine.StepQueued, d.random.IntN(6) == 0
	switch step := place.Planned(); {
	case queued && (a.fault || step.IsPure()):
		d.finish(i)
	case step.Kind == plan.Call:
		d.take(j.Command)
		d.jobs = slices.Delete(d.jobs, i, i+1)
		e.Kind = machine.Started
		d.send(e)
	case queued && step.Kind == plan.Ask:
		d.jobs[i].phase, e.Kind, e.Hold = machine.StepHeld, machine.Held, machine.Question
		d.send(e)
	case j.phase == machine.StepHeld && place.Step.Hold.ForPerson() && (step.Kind == plan.Ask || mishap):
		d.finish(i)
	case j.phase == machine.StepHeld:
		d.jobs = slices.Delete(d.jobs, i, i+1)
		d.expectAgain(machine.Event{Kind: machine.Released, Address: j.At}, true)
	case mishap:
		d.jobs[i].phase, e.Kind, e.Hold = machine.StepHeld, machine.Held, machine.Quota
		d.expectAgain(e, false)
	case queued:
		d.jobs[i].phase, e.Kind = machine.StepStarted, machine.Started
		d.send(e)
	case d.random.IntN(5) == 0:
		if d.jobs[i].phase, e.Kind = machine.StepHeld, machine.Interrupted; !a.unsafe {
			d.jobs = slices.Delete(d.jobs, i, i+1)
		}
		d.expectAgain(e, !a.unsafe)
	default:
		d.finish(i)
	}
}

// expectAgain sends an event that must start its step again or not, and nothing else.
func (d *driver) expectAgain(e machine.Event, again bool) {
	var want []machine.Command
	if again {
		want = append(want, machine.Command{Kind: machine.Start, At: e.Address})
	}
	if got := d.send(e); !slices.Equal(got, want) {
		d.t.Fatalf("%s %s gave %v, want %v", e.Kind, e.Address, got, want)
	}
}

func (d *driver) finish(i int) {
	c := d.jobs[i].Command
	d.jobs = slices.Delete(d.jobs, i, i+1)
	a := d.take(c)
	if a.edits {
		d.tree++
	}
	d.send(machine.Event{Kind: machine.Finished, Address: c.At, Result: &machine.Result{
		Failure: machine.Failure{Reason: machine.Reason(a.reason), Final: a.fault},
		Output:  value.Of(c.At.String()), ExitCode: new(len(a.reason)), Session: c.At.String(), Usage: machine.Usage{AgentCalls: 1},
	}})
}

func (d *driver) checkFrom(place machine.Place, a answer) {
	from := cmp.Or(place.Plan.From, &plan.Stage{})
	if place.Stage.From > 0 {
		from = place.Frame.Workflow.Stages[place.Stage.From-1]
	}
	if from.Name != a.from {
		d.t.Fatalf("at %s, from is %q, want %q", place.At, from.Name, a.from)
	}
}

// checkWidth holds that a visit has as many items and steps going as it may, and no more.
func (d *driver) checkWidth(at machine.Address, n *node) {
	if n.callee != nil {
		return // its jobs are those of the frames that it calls
	}
	itemsLeft, itemsGoing, stepsLeft, stepsGoing := map[int]bool{}, map[int]bool{}, 0, 0
	for c := range d.script {
		if c.Kind != machine.Start || c.At.Path != at.Path || c.At.Stage != at.Stage || c.At.Visit != at.Visit {
			continue
		}
		itemsLeft[c.At.Item] = true
		if c.At.Item == at.Item && c.At.Attempt == at.Attempt && c.At.Step < n.workers() {
			stepsLeft++
		}
		if slices.ContainsFunc(d.jobs, func(j job) bool { return j.Command == c }) {
			if itemsGoing[c.At.Item] = true; c.At.Item == at.Item {
				stepsGoing++
			}
		}
	}
	if !n.parallel || at.Step >= n.workers() {
		stepsLeft = 1
	}
	if want := min(len(itemsLeft), max(1, n.concurrency)); len(itemsGoing) != want || stepsGoing != stepsLeft {
		d.t.Fatalf("at %s, %d items and %d steps are going, want %d and %d", at, len(itemsGoing), stepsGoing, want, stepsLeft)
	}
}
