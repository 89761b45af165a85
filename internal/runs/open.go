package runs

import (
	"errors"
	"fmt"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/internal/journal"
)

// Open finds a run by its id, a prefix or "last", under the definitions and
// permissions that it began with. Its machine has had no events until CatchUp.
func (h *Host) Open(name string) (*Run, error) {
	if h.Remote != nil {
		return h.Remote.Open(name)
	}
	store, err := h.Store()
	if err != nil {
		return nil, err
	}
	stored, err := store.Find(name, h.Workspace())
	if errors.Is(err, journal.ErrNoRun) {
		return nil, Usage(err)
	} else if err != nil {
		return nil, err
	}
	p, err := frozenPlan(stored)
	if err != nil {
		return nil, fmt.Errorf("the definitions stored with run %s: %s", stored.ID, err.Error())
	}
	return &Run{Run: stored, Machine: machine.New(p), host: h}, nil
}

// Load opens a run and replays it.
func (h *Host) Load(name string) (*Run, error) {
	r, err := h.Open(name)
	if err == nil {
		err = r.CatchUp(nil)
	}
	return r, err
}

func frozenPlan(stored *journal.Run) (*plan.Plan, error) {
	files, err := stored.Files()
	if err != nil {
		return nil, err
	}
	return Thaw(stored.Header, files)
}

// Thaw compiles the frozen definitions of a run, under the policy in its header.
func Thaw(stored journal.Header, files []*definitions.File) (_ *plan.Plan, err error) {
	catalog := definitions.Frozen(files)
	p := plan.Params{Catalog: catalog, Policy: stored.Policy, Gates: stored.Gates, Isolate: stored.Fork != nil, Unchecked: true}
	if stored.Crew != "" {
		if p.Crew, err = catalog.Crew(stored.Crew); err != nil {
			return nil, err
		}
	}
	// By its path: a file named on the command line may call another workflow of its name.
	def, err := catalog.Load(files[0].Path)
	if err != nil {
		return nil, err
	}
	return plan.Compile(def.(*definitions.Workflow), p)
}

// CatchUp applies the events committed since it was last called. Observe, if
// not nil, sees each just before the machine does.
func (r *Run) CatchUp(observe func(machine.Event)) error {
	return r.CatchUpThrough(func(e machine.Event) error {
		if observe != nil {
			observe(e)
		}
		_, err := r.Machine.Apply(e)
		return err
	})
}

// CatchUpThrough is CatchUp for a reader that gives each event to the machine itself.
func (r *Run) CatchUpThrough(apply func(machine.Event) error) error {
	return r.Read(func(e machine.Event) error {
		r.learnSecrets(e)
		return apply(e)
	})
}
