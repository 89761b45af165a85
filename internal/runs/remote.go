package runs

import (
	"context"
	"fmt"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/tasks"
)

// A Remote keeps and drives runs in place of this computer.
type Remote interface {
	// New and Open are the Host's, and make their runs with Host.Elsewhere.
	New(h journal.Header, p *plan.Plan, with map[string]any) (*Run, error)
	Open(name string) (*Run, error)
	// List returns the latest runs of this project or of all, newest first. A limit of -1 is none.
	List(all bool, limit int) ([]Listing, error)
	// Items and ResetItems are the Host's.
	Items() ([]journal.Item, error)
	ResetItems(items []journal.Item) error
	// Tasks returns the store of this project's tasks.
	Tasks() (tasks.Store, error)
}

// A Course is one run as a Remote has it.
type Course interface {
	// Read is journal.Run's, and brings the run's status up to date too.
	Read(apply func(machine.Event) error) error
	Get(key string) ([]byte, error)
	// Live reports whether the run went on by itself when it was last read.
	Live() bool
	// KeepLogs has Read put the steps' logs in the run's folder.
	KeepLogs()

	// Begin and GoOn follow the run until it stops. Cancel waits for its end.
	Begin(ctx context.Context, w Watcher) error
	GoOn(ctx context.Context, r Request, w Watcher) error
	Cancel(ctx context.Context, w Watcher) error
}

// A Request is what resuming or answering asks of a Course. Any field may be nil.
type Request struct {
	Answer *machine.Event
	Budget map[string]config.Budget // by the flag that gave it, which says what part counts
}

// Elsewhere returns a run that the store does not hold. With is nil once it has begun, and so is course on a worker.
func (h *Host) Elsewhere(stored *journal.Run, p *plan.Plan, with map[string]any, course Course) *Run {
	return &Run{Run: stored, Machine: machine.New(p), Course: course, host: h, with: with}
}

// Read is journal.Run's, wherever the run is kept.
func (r *Run) Read(apply func(machine.Event) error) error {
	if r.Course == nil {
		return r.Run.Read(apply)
	} else if err := r.Course.Read(apply); err != nil {
		return err
	}
	return r.saveArtifacts()
}

// Get is journal.Run's, wherever the run is kept.
func (r *Run) Get(key string) ([]byte, error) {
	if r.Course == nil {
		return r.Run.Get(key)
	}
	return r.Course.Get(key)
}

// Live is journal.Run's, wherever the run is kept.
func (r *Run) Live() bool {
	if r.Course == nil {
		return r.Run.Live()
	}
	return r.Course.Live()
}

// Refresh is journal.Run's. A Course does as much in each Read.
func (r *Run) Refresh() error {
	if r.Course == nil {
		return r.Run.Refresh()
	}
	return nil
}

// goOnElsewhere resumes or answers a run that has a Course.
func (r *Run) goOnElsewhere(ctx context.Context, answer *machine.Event, flags []config.Flag, w Watcher) error {
	request := Request{Answer: answer, Budget: map[string]config.Budget{}}
	for _, f := range flags {
		switch name := f.Setting.Flag; {
		case name == "budget-usd", name == "budget-tokens", name == "budget-time":
			request.Budget[name] = r.host.Config.Budget
		case f.Setting.Kept:
			return Usage(fmt.Errorf("--%s cannot be changed once a run is on Temporal; only its budget can", name))
		}
	}
	return r.Course.GoOn(ctx, request, w)
}

// Over returns a budget with the request's changes.
func (r Request) Over(b plan.Budget) plan.Budget {
	if given, ok := r.Budget["budget-usd"]; ok {
		b.USD, b.Given.USD = given.USD, true
	}
	if given, ok := r.Budget["budget-tokens"]; ok {
		b.Tokens, b.Given.Tokens = given.Tokens, true
	}
	if given, ok := r.Budget["budget-time"]; ok {
		b.Time, b.Given.Time = given.Time, true
	}
	return b
}

// ReasonOf says why a machine's run, which has this status, failed or waits.
func ReasonOf(m *machine.Machine, status machine.Status) string {
	return (&Run{Machine: m}).reason(status)
}
