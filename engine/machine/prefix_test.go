package machine_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/fleet/fleet/engine/machine"
)

// longestAudit bounds the events looked at in one run, since each costs several copies of the state.
const longestAudit = 150

func TestEveryPrefixReplaysRestoresAndRefusesStrayEvents(t *testing.T) {
	forRoutingAndWork(t, func(t *testing.T, scenarios *rapid.Generator[*scenario]) {
		rapid.Check(t, func(t *rapid.T) {
			s := scenarios.Draw(t, "scenario")
			if p := s.plan(t); p != nil {
				s.audit(s.driver(t, p, rapid.Uint64().Draw(t, "order")))
			}
		})
	})
}

// audit does what check does, and looks at the machine after each event.
func (s *scenario) audit(d *driver) {
	a := &audit{driver: d, replayed: machine.New(d.m.Plan), restored: machine.New(d.m.Plan)}
	d.apply = a.apply
	s.check(d)
	a.checkOutstanding(nil)
	a.refuseStray()
}

// An audit stands between a driver and its machine.
type audit struct {
	*driver
	replayed *machine.Machine // has had only the stored form of each event
	restored *machine.Machine // has run on from the stored form of an earlier state
	events   []machine.Event
}

func (a *audit) apply(e machine.Event) ([]machine.Command, error) {
	if len(a.events) == longestAudit {
		return a.m.Apply(e)
	}
	fresh := a.restore()
	commands, err := a.m.Apply(e)
	a.events = append(a.events, e)
	state, stored := a.encode(a.m.State), a.encode(e)
	for name, twin := range map[string]*machine.Machine{"replayed": a.replayed, "restored earlier": a.restored, "just restored": fresh} {
		var read machine.Event
		a.must(json.Unmarshal(stored, &read))
		got, err := twin.Apply(read)
		if a.must(err); !slices.Equal(got, commands) {
			a.t.Fatalf("after %s, the machine %s gives %v, want %v", stored, name, got, commands)
		}
		if got := a.encode(twin.State); !bytes.Equal(got, state) {
			a.t.Fatalf("after %s, the machine %s has the state\n%s\nwant\n%s", stored, name, got, state)
		}
	}
	if a.random.IntN(16) == 0 {
		a.restored = fresh
	}
	if a.random.IntN(8) == 0 && a.m.Status == machine.Running {
		a.checkCancel(a.restore())
	}
	a.checkOutstanding(commands)
	a.checkNothingIdles()
	a.refuseStray()
	return commands, err
}

func (a *audit) must(err error) {
	if err != nil {
		a.t.Fatal(err)
	}
}

func (a *audit) encode(v any) []byte {
	text, err := json.Marshal(v)
	a.must(err)
	return text
}

func (a *audit) restore() *machine.Machine {
	var state machine.State
	a.must(json.Unmarshal(a.encode(a.m.State), &state))
	m, err := machine.Restore(a.m.Plan, state)
	a.must(err)
	return m
}

// checkOutstanding holds the machine's account of its open work against the driver's, with the commands just given.
func (a *audit) checkOutstanding(given []machine.Command) {
	var got, want []string
	for _, j := range a.jobs {
		want = append(want, fmt.Sprint(j.phase, j.Command))
	}
	for _, c := range given {
		want = append(want, fmt.Sprint(machine.StepQueued, c))
	}
	for _, c := range a.m.Outstanding() {
		got = append(got, fmt.Sprint(machine.StepQueued, c))
	}
	for _, phase := range []machine.StepPhase{machine.StepStarted, machine.StepHeld} {
		for _, place := range a.m.Steps(phase) {
			got = append(got, fmt.Sprint(phase, machine.Command{Kind: machine.Start, At: place.At}))
		}
	}
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) {
		a.t.Fatalf("the open work is\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

// checkNothingIdles holds that a stage has begun exactly when all that it waits for has settled.
func (a *audit) checkNothingIdles() {
	for _, f := range a.m.Frames {
		for _, s := range f.Workflow.Stages[:f.Workflow.Declared] {
			free := f.Workflow.Open == nil || f.Stages[f.Workflow.Open.Index].Phase == machine.Settled
			for _, before := range s.After {
				free = free && f.Stages[before.Index].Phase == machine.Settled
			}
			if phase := f.Stages[s.Index].Phase; free == (phase == machine.Idle) {
				a.t.Fatalf("%s/%s is in phase %q, and that all it waits for has settled is %v", f.Path, s.Name, phase, free)
			}
		}
	}
}

// refuseStray sends a past event, perhaps altered, that answers nothing.
func (a *audit) refuseStray() {
	e := a.events[max(0, len(a.events)-1-a.random.IntN(8))]
	if field := a.random.IntN(8); field < 4 {
		*[]*int{&e.Visit, &e.Item, &e.Attempt, &e.Step}[field] += 2*a.random.IntN(2) - 1
	}
	if kinds := []machine.EventKind{
		"", machine.Began, machine.Measured, machine.Entered, machine.Started, machine.Finished,
		machine.Held, machine.Released, machine.Interrupted, machine.Matched, machine.Concluded,
	}; a.random.IntN(2) == 0 {
		e.Kind, e.Result = kinds[a.random.IntN(len(kinds))], &machine.Result{Usage: machine.Usage{AgentCalls: 1}}
	}
	jobs := slices.DeleteFunc(slices.Clone(a.jobs), func(j job) bool { return j.phase == machine.StepQueued })
	for _, c := range a.m.Outstanding() {
		jobs = append(jobs, job{c, machine.StepQueued})
	}
	if slices.ContainsFunc(jobs, func(j job) bool { return j.answeredBy(e) }) {
		return
	}
	before := a.encode(a.m.State)
	if commands, err := a.m.Apply(e); err == nil || commands != nil || !bytes.Equal(a.encode(a.m.State), before) {
		a.t.Fatalf("the stray event %s gave %v and the error %v, or changed the state", a.encode(e), commands, err)
	}
}

func (j job) answeredBy(e machine.Event) bool {
	kinds := map[machine.StepPhase][]machine.EventKind{
		machine.StepQueued:  {machine.Started, machine.Finished, machine.Held},
		machine.StepStarted: {machine.Finished, machine.Held, machine.Interrupted},
		machine.StepHeld:    {machine.Finished, machine.Released},
	}[j.phase]
	if j.Kind != machine.Start {
		kinds = []machine.EventKind{answeredBy[j.Kind]}
	}
	return j.At == e.Address && slices.Contains(kinds, e.Kind)
}

// checkCancel cancels a copy of the machine: what has settled stays, and nothing more runs.
func (a *audit) checkCancel(m *machine.Machine) {
	commands, err := m.Apply(machine.Event{Kind: machine.Cancel})
	a.must(err)
	open := len(commands) + len(m.Outstanding()) + len(m.Steps(machine.StepStarted)) + len(m.Steps(machine.StepHeld))
	if m.Status != machine.Cancelled || open > 0 {
		a.t.Fatalf("after a cancel the run is %s with %d things open", m.Status, open)
	}
	for i, was := range a.m.Root().Stages {
		if was.Phase != machine.Settled {
			was.Status = machine.Cancelled
		}
		if got := m.Root().Stages[i]; got.Status != was.Status || got.Visits != was.Visits {
			a.t.Fatalf("after a cancel stage %d is %s with %d visits, want %s with %d", i, got.Status, got.Visits, was.Status, was.Visits)
		}
	}
	for _, c := range a.m.Outstanding() {
		if _, err := m.Apply(machine.Event{Kind: cmp.Or(answeredBy[c.Kind], machine.Started), Address: c.At}); err == nil {
			a.t.Fatalf("a cancelled run takes an answer to %v", c)
		}
	}
}
