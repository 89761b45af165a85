package engine_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
)

var errDiskFull = errors.New("the disk is full")

// A rig is a run's journal and executor, on a fake clock. A step's script or
// prompt lists how long it is silent before each sign of life, as in "10s 5s".
// Among those, tools=N starts tool calls, spend=N uses N tokens and dollars, and
// a hold's name ends the step, with =N if it lifts in N seconds. After each hold
// the step goes on to what follows the next "|". With "turn" an agent waits to merge.
type rig struct {
	*testing.T
	engine.Memory
	plan       *plan.Plan
	machine    *machine.Machine
	began      time.Time
	workers    int
	watchdog   *engine.Watchdog
	budget     plan.Budget
	notices    []string // "STEP WHEN"
	canPart    bool
	failCommit int // which commit fails, from 1

	mu       sync.Mutex
	commits  int
	requests []machine.Event
	spans    []string // "STEP FROM-TO", in seconds
}

// inBubble runs a test on the frontmatter of a workflow, and of a second that it may call as "callee".
func inBubble(t *testing.T, test func(*rig), workflows ...string) {
	files := fstest.MapFS{}
	for i, text := range workflows {
		files["workflows/"+[]string{"main", "callee"}[i]+".workflow.md"] = &fstest.MapFile{Data: []byte("---\n" + text + "\n---\n")}
	}
	catalog := definitions.Open(definitions.Options{Bundled: files})
	def, err := catalog.Workflow("main")
	if err != nil {
		t.Fatal(err)
	}
	p, err := plan.Compile(def, plan.Params{Catalog: catalog})
	if err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) { test(&rig{T: t, plan: p, began: time.Now()}) })
}

// drive replays the journal, carries the run on for at most limit, and checks its status.
func (r *rig) drive(limit time.Duration, want machine.Status) {
	r.Helper()
	r.machine = machine.New(r.plan)
	for _, e := range r.Events {
		if _, err := r.machine.Apply(e); err != nil {
			r.Fatal(err)
		}
	}
	ctx, cancel := context.WithTimeout(r.Context(), limit)
	defer cancel()
	status, err := engine.Drive(ctx, engine.Params{
		Machine: r.machine, Journal: r, Executor: r, MaxWorkers: r.workers, Watchdog: r.watchdog, Budget: r.budget,
		CanPart: func() bool { return r.canPart },
		Lane:    func(t *engine.Task) string { return t.Inputs.Provider },
		Notice: func(n engine.Notice) {
			if n.Message != "" {
				r.notices = append(r.notices, fmt.Sprintf("%s %g: %.8s", n.At, time.Since(r.began).Seconds(), n.Message))
			}
		},
	})
	if status != want || errors.Is(err, errDiskFull) != (r.failCommit > 0) || err != nil && r.failCommit == 0 {
		r.Fatalf("got %s, %v; want %s", status, err, want)
	}
}

func (r *rig) ran(want ...string) {
	r.Helper()
	if got, want := slices.Sorted(slices.Values(r.spans)), slices.Sorted(slices.Values(want)); !slices.Equal(got, want) {
		r.Errorf("ran %q, want %q", got, want)
	}
}

func (r *rig) noticed(want ...string) {
	r.Helper()
	if !slices.Equal(r.notices, want) {
		r.Errorf("noticed %q, want %q", r.notices, want)
	}
}

// starts returns when each try at a step began, in seconds.
func (r *rig) starts(step string) (times []float64) {
	for _, span := range r.spans {
		var from float64
		if _, err := fmt.Sscanf(strings.Replace(span, "-", " ", 1), step+" %g", &from); err == nil {
			times = append(times, from)
		}
	}
	return times
}

func (r *rig) reasons(want ...machine.Reason) {
	r.Helper()
	var got []machine.Reason
	for _, s := range r.machine.Root().Stages {
		got = append(got, s.Failure.Reason)
	}
	if !slices.Equal(got, want) {
		r.Errorf("the stages' reasons are %q, want %q", got, want)
	}
}

func (r *rig) request(e machine.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.requests = append(r.requests, e)
}

func (r *rig) Requests() (taken []machine.Event, _ error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	taken, r.requests = r.requests, nil
	return taken, nil
}

func (r *rig) Commit(events []machine.Event) error {
	synctest.Wait() // a step that was launched too soon gets its chance to notice
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.commits++; r.commits == r.failCommit {
		return errDiskFull
	}
	return r.Memory.Commit(events)
}

func (r *rig) Execute(ctx context.Context, t *engine.Task) engine.Outcome {
	r.mu.Lock()
	if !slices.ContainsFunc(r.Events, func(e machine.Event) bool { return e.Kind == machine.Started && e.Address == t.At }) {
		r.Errorf("%s began before its start was committed", t.At)
	}
	r.mu.Unlock()

	from := time.Since(r.began)
	defer func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.spans = append(r.spans, fmt.Sprintf("%s %g-%g", t.At, from.Seconds(), time.Since(r.began).Seconds()))
	}()
	script := t.Step.Script + t.Inputs.Prompt
	if t.Step.Kind == plan.Wait {
		script = time.Until(t.Inputs.Until).String()
	}
	tries, try := strings.Split(script, "|"), 0
	for _, n := range t.Holds {
		try += n
	}
	var outcome engine.Outcome
	if t.Step.Kind == plan.OpenWorktree {
		outcome.Output = engine.Space{Dir: t.At.Path}.Output()
	}
	for word := range strings.FieldsSeq(tries[min(try, len(tries)-1)]) {
		if r.act(ctx, t, word, &outcome); !outcome.OK() {
			break
		}
	}
	return outcome
}

func (r *rig) act(ctx context.Context, t *engine.Task, word string, outcome *engine.Outcome) {
	verb, arg, _ := strings.Cut(word, "=")
	n, _ := strconv.Atoi(arg)
	pause, err := time.ParseDuration(word)
	switch {
	case err == nil:
		select {
		case <-time.After(pause):
			t.Alive()
		case <-ctx.Done():
			outcome.Failure = machine.Failure{Reason: machine.ReasonError, Message: "it was ended"}
		}
	case verb == "turn":
		if err := t.AwaitTurn(ctx); err != nil {
			outcome.Failure = machine.Failure{Reason: machine.ReasonError, Message: "it was ended"}
		}
	case verb == "tools":
		t.Tools(n)
	case verb == "splurge": // all that it may, told only at the end
		outcome.Usage.CostUSD, outcome.Hold = t.MaxCostUSD, machine.Budget
		outcome.Failure = machine.Failure{Reason: machine.ReasonError, Message: verb}
	case verb == "spend":
		outcome.Usage.Add(machine.Usage{InputTokens: n, CostUSD: float64(n)})
		t.Spent(outcome.Usage)
	default:
		outcome.Failure, outcome.Hold = machine.Failure{Reason: machine.ReasonError, Message: verb}, machine.Hold(verb)
		if n > 0 {
			outcome.RetryAt = time.Now().Add(time.Duration(n) * time.Second)
		}
	}
}

func (*rig) Recover(context.Context, *engine.Task) engine.Outcome       { return engine.Outcome{} }
func (*rig) Snapshot(context.Context, engine.Space) (string, error)     { return "tree", nil }
func (*rig) Fact(context.Context, engine.Space, string) (string, error) { return "", nil }
