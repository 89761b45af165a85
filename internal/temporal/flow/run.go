package flow

import (
	"cmp"
	"sync"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/internal/permission"
	"github.com/fleet/fleet/internal/temporal/ferry"
)

// A checkpoint is what one execution of the workflow hands to the next.
type checkpoint struct {
	Machine machine.State
	Alarms  []engine.Alarm
	// Policy is that of the worker that admitted the run. It decides which steps may overlap.
	Policy   permission.Policy
	Budget   plan.Budget
	ReviewAt time.Time // when pull requests are next looked at
	Trouble  string

	Start, Scratch ferry.Snapshot
	Heads, Trials  map[string]ferry.Snapshot // by the branch of their Space

	Teams     map[string]*team // by their Owner
	FreeSlots []int
	LastSlot  int
	Workers   []string // that hold something of the run, sorted

	Segments []Segment
}

// A run is one execution of the workflow. It is its Conductor's Journal and World.
type run struct {
	checkpoint
	spec   Spec
	values func() (Values, error)
	m      *machine.Machine
	c      *engine.Conductor
	// ctx outlasts a cancel, which ends cancellable. Only the main coroutine may block on either.
	ctx, cancellable workflow.Context

	standing   View
	listed     machine.Status
	entries    []Parcel
	entryBytes int

	out               int // orders that have not been finished
	endings           []ending
	losses            map[machine.Address]int
	room              workflow.Semaphore
	settling, merging workflow.Mutex
	turn, turnBytes   int

	requests []*request
	answers  []machine.Event
	timer    time.Time // the soonest that is set
}

// Workflows holds the workflows' link to the world.
type Workflows struct {
	// Values returns a run's values, or says why this worker may not reach them.
	Values func(Spec) (Values, error)
}

// Register makes the workflows known to a worker or a replayer.
func (w Workflows) Register(to interface {
	RegisterWorkflowWithOptions(any, workflow.RegisterOptions)
}) {
	to.RegisterWorkflowWithOptions(w.run, workflow.RegisterOptions{Name: RunWorkflow})
	to.RegisterWorkflowWithOptions(fire, workflow.RegisterOptions{Name: FireWorkflow})
	to.RegisterWorkflowWithOptions(clearLater, workflow.RegisterOptions{Name: ClearWorkflow})
}

func (w Workflows) run(ctx workflow.Context, in Input) (View, error) {
	r := &run{
		spec: in.Spec, cancellable: ctx, standing: View{Listing: in.Spec.Listing().Listing, Live: true},
		values: sync.OnceValues(func() (Values, error) { return w.Values(in.Spec) }), losses: map[machine.Address]int{},
		room: workflow.NewSemaphore(ctx, maxOut), settling: workflow.NewMutex(ctx), merging: workflow.NewMutex(ctx),
	}
	r.ctx, _ = workflow.NewDisconnectedContext(ctx)
	check(workflow.SetQueryHandler(ctx, ViewQuery, r.view))
	check(workflow.SetUpdateHandler(r.ctx, GoOnUpdate, r.goOn))
	if in.Checkpoint != nil {
		check(in.Checkpoint.Unpack(r, &r.checkpoint))
		r.m = must(machine.Restore(must(r.spec.Plan(r, r.Policy)), r.Machine))
	} else if !r.begin() {
		return r.end()
	}
	p := engine.Params{Machine: r.m, Journal: r, MaxWorkers: r.spec.MaxWorkers, Budget: r.Budget, Lane: lane, Notice: r.notice, CanPart: func() bool { return true }}
	if r.spec.Loop != nil {
		p.MaxNoops = r.spec.Loop.MaxNoops
	}
	r.c = engine.Conduct(p, r, r.Alarms)
	r.takeUpLine()
	if r.loop(); r.m.Status != machine.Running {
		return r.end()
	}
	r.archive(0)
	r.Machine, r.Alarms = r.m.State, r.c.Alarms()
	next := must(Pack(r, r.checkpoint))
	return View{}, workflow.NewContinueAsNewError(ctx, RunWorkflow, Input{r.spec, &next})
}

// begin starts the machine, unless the run is refused or cancelled before any worker has admitted it.
func (r *run) begin() bool {
	began := machine.Event{Kind: machine.Began, Inputs: r.spec.Inputs, Time: r.spec.Started.UnixMilli()}
	r.note(Entry{Event: &began})
	r.publish(machine.Running, "", true)
	a, err := r.admit(r.ctx)
	if r.standing.Refusal = refusal(err); r.standing.Refusal != "" {
		r.publish(machine.Failed, string(machine.ReasonError), false)
		return false
	} else if err != nil {
		r.note(Entry{Event: &machine.Event{Kind: machine.Cancel, Time: r.Now().UnixMilli()}})
		r.publish(machine.Cancelled, "", false)
		return false
	}
	r.Policy, r.Budget, r.Start, r.Heads = a.Policy, a.Budget, a.Start, map[string]ferry.Snapshot{}
	r.Trials = map[string]ferry.Snapshot{}
	r.Teams = map[string]*team{"": {Worker: a.Worker, Slots: map[string]int{}}}
	r.moveHead(Head{Snapshot: a.Start})
	r.m = machine.New(must(r.spec.Plan(r, r.Policy)))
	must(r.m.Apply(began))
	return true
}

// lane goes by the provider that a step names, since each worker has its own default.
func lane(t *engine.Task) string {
	if t.Step.Role == nil {
		return ""
	}
	return cmp.Or(t.Inputs.Provider, t.Step.Role.Provider, "default")
}

func (r *run) notice(n engine.Notice) {
	if n.Message != "" {
		r.note(Entry{Step: &Traces{At: n.At, Notices: []engine.Notice{n}}})
	}
}
