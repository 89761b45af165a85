package plantest

import (
	"cmp"
	"context"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
)

// A World is an executor whose steps take nearly all of their time, and then
// end as its seed says. It is meant for the clock of testing/synctest.
type World struct {
	Seed uint64
	// Fails and Changes are the chances that a step fails, and that an agent which can write does.
	Fails, Changes float64
	Text           string // every reply and all that is printed

	tree atomic.Int64
}

// Run drives a plan to its end, or until it waits.
func (w *World) Run(p *plan.Plan, params map[string]any, workers int) (*machine.Machine, *engine.Memory, error) {
	m, journal := machine.New(p), &engine.Memory{}
	with, err := engine.Bind(p.Root, params)
	if err == nil {
		_, err = engine.Drive(context.Background(), engine.Params{Machine: m, With: with, Journal: journal, Executor: w, MaxWorkers: workers})
	}
	return m, journal, err
}

// Execute implements engine.Executor. A reply that has a schema takes both of its repair turns.
func (w *World) Execute(ctx context.Context, t *engine.Task) (o engine.Outcome) {
	address := fnv.New64()
	fmt.Fprint(address, t.At)
	chance, step := rand.New(rand.NewPCG(w.Seed, address.Sum64())), t.Step
	limit := t.Inputs.Timeout
	if step.HasDefaultLimit() {
		limit = cmp.Or(limit, plan.DefaultTimeout)
	}
	busy := limit - time.Microsecond
	if step.Kind == plan.Wait {
		busy = time.Until(t.Inputs.Until)
	}
	if deadline := t.Inputs.Deadline; !deadline.IsZero() { // the driver may take a moment to notice
		busy = min(busy, time.Until(deadline))
	}
	if step.Kind == plan.JudgeGate || step.Kind == plan.Agent && t.Stage.Schema != nil {
		o.Usage.AgentCalls = 3
	} else if step.Kind == plan.Agent {
		o.Usage.AgentCalls = 1
	}
	if step.Role != nil && step.Role.Profile.CanWrite && chance.Float64() < w.Changes {
		defer w.tree.Add(1)
	}
	select {
	case <-ctx.Done():
		o.Reason = machine.ReasonError
		return o
	case <-time.After(busy):
	}
	switch o.Text = w.Text; {
	case step.Kind == plan.Wait:
		o.Text = nil
	case chance.Float64() < w.Fails && step.IsGate():
		o.Reason = machine.ReasonGate
	case step.IsGate():
	case chance.Float64() < w.Fails:
		o.Reason, o.ExitCode = machine.ReasonExit, new(1+chance.IntN(2))
	case t.Stage.Schema != nil:
		o.Output = map[string]any{"n": chance.IntN(2)}
	default:
		o.Output = w.Text
	}
	return o
}

// Recover implements engine.Executor.
func (w *World) Recover(context.Context, *engine.Task) engine.Outcome { return engine.Outcome{} }

// Snapshot implements engine.Executor.
func (w *World) Snapshot(context.Context, engine.Space) (string, error) {
	return fmt.Sprint(w.tree.Load()), nil
}

// Fact implements engine.Executor.
func (w *World) Fact(_ context.Context, _ engine.Space, name string) (string, error) {
	return "the " + name, nil
}
