package runs

import (
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/mcp"
	"github.com/fleet/fleet/stages"
)

// A Run is a stored run, with the machine that its events have built.
type Run struct {
	*journal.Run
	Machine *machine.Machine
	// UnderWay, if set, is called once: when a drive has first committed, or begins to wait for its checkout.
	UnderWay func()
	// Company, if set, is what a session adds to the run's agent.
	Company *stages.Company
	// Course is set if a Remote keeps the run.
	Course Course

	host    *Host
	with    map[string]any         // the params of a run that has not begun
	servers *mcp.Set               // found for a run that has not begun, under the host's settings
	saved   map[string]value.Value // the artifacts that this process has written out

	endings  []ending // since the last commit
	unlogged error    // why log.jsonl is behind, which stops no task
	secrets  secrets
	unlock   func()       // lets go of its checkout, during a Drive
	visitor  bool         // it takes the checkout and snapshots only as Visit says
	borrowed *flock.Flock // the checkout's lock, during a Visit that may write
}

// New prepares a run of a plan, owned by this process. Drive begins it.
func (h *Host) New(p *plan.Plan, params map[string]any, flags []config.Flag) (*Run, error) {
	return h.newRun(p, params, flags, nil)
}

func (h *Host) newRun(p *plan.Plan, params map[string]any, flags []config.Flag, dispatch *journal.Dispatch) (*Run, error) {
	with, unbound := engine.Bind(p.Root, params)
	defaultGate, err := h.defaultGate(p)
	if err == nil {
		p, err = h.loadGates(p, with, defaultGate)
	}
	if err != nil {
		return nil, err
	}
	if len(p.Refusals) > 0 {
		return nil, RefusedError{p.Refusals.Sorted()}
	}
	if err := h.checkAgents(p, dispatch != nil); err != nil {
		return nil, err
	}
	servers, err := h.serversFor(p, h.Config, h.Workspace())
	if err != nil {
		return nil, err
	}
	if err := h.checkIsolation(p); err != nil {
		return nil, err
	}
	if unbound != nil {
		return nil, Usage(unbound)
	}
	header := journal.Header{Workflow: p.Root.Def.Name, Started: time.Now(), Workspace: h.Workspace(), Starter: h.Starter, Crew: h.Config.Crew, Team: h.Team.Commit, Policy: h.Policy(), Flags: keptFlags(flags), Dispatch: dispatch}
	if header.Gates = p.Gates(); p.ClaimsTasks {
		header.DoD, header.DefaultGate = h.Config.Tasks.DoD, defaultGate
	}
	if header.Loop, err = h.loopOf(p, with); err != nil {
		return nil, err
	}
	if file := p.Root.Def.File; file.Tier == definitions.Direct {
		header.File, _ = filepath.Abs(file.Path) // the working directory was found a moment ago
	}
	if header.Branch, header.Base, err = h.checkout.Head(); err != nil {
		return nil, err
	} else if h.Remote != nil {
		return h.Remote.New(header, p, with) // its workers have the providers
	} else if err := h.checkProviders(p, with, h.Config, header); err != nil {
		return nil, err
	}
	store, err := h.Store()
	if err != nil {
		return nil, err
	}
	stored, err := store.Create(header, p.Files)
	if err != nil {
		return nil, err
	}
	return &Run{Run: stored, Machine: machine.New(p), host: h, with: with, servers: servers}, nil
}

// keptFlags returns the flags that stay with a run, as they are stored.
func keptFlags(flags []config.Flag) (words []string) {
	for _, f := range flags {
		if f.Setting.Kept {
			words = append(words, f.String())
		}
	}
	return words
}

// Commit implements engine.Journal.
func (r *Run) Commit(events []machine.Event) error {
	r.settleWork()
	err := r.Run.Commit(events)
	if err == nil {
		if r.Dispatch != nil {
			r.unlogged = r.host.LogTask(r.ID)
		}
		r.setOff()
	}
	return err
}

func (r *Run) setOff() {
	if tell := r.UnderWay; tell != nil {
		r.UnderWay = nil
		tell()
	}
}

// Ended reports whether the run is over for good.
func (r *Run) Ended() bool { return r.Machine.Status != machine.Running }

// Decode reads one of the run's values.
func (r *Run) Decode(v value.Value) (any, error) { return (&value.Decoder{Blobs: r}).Decode(v) }

// Params returns the params that the run was given, with their defaults.
func (r *Run) Params() (map[string]any, error) {
	if r.Machine.Root() == nil {
		return r.with, nil
	}
	inputs, err := r.Decode(r.Machine.Root().Inputs)
	return plan.InputsOf(inputs).With, err
}
