// Package stages does what each kind of step says, on this computer.
package stages

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/gates"
	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/mcp"
	"github.com/fleet/fleet/internal/provider"
	"github.com/fleet/fleet/internal/redact"
	"github.com/fleet/fleet/internal/workspace"
)

// Params describe one run.
type Params struct {
	Run       string
	Dir       string // the workspace
	StateDir  string // the run's private folder
	Workspace *workspace.Workspace
	// Branch, Base and Tree are the checkout's branch, commit and snapshot as the run began.
	Branch, Base, Tree string
	Protect            []string
	Origin             Origin // zero unless the run is a fork

	Env      []string
	Redactor *redact.Redactor
	// Provider finds a provider by name, where "" is the default, and gives the name that it has.
	Provider func(name string) (provider.Provider, string, error)
	Config   *config.Config
	Claims   Claims
	Tasks    Tasks
	Servers  *mcp.Roster // nil for none
	Company  *Company    // nil unless the run is part of a session
	// System, if set, gives an agent's system prompt in place of its role's, or says why it may not work.
	System func(*engine.Task) (string, error)
	// AwaitCheckout, if set, takes the checkout's lock for a run that goes without it.
	AwaitCheckout func() error
}

// An Executor is the engine.Executor of a local run. Each of the run's Spaces
// has one of its own, whose Dir, Workspace, Branch, Base and Tree are that Space's.
type Executor struct {
	Params
	*shared
	confinement *confinement
	checkout    *workspace.Workspace // for snapshots of the whole working tree that holds Dir
	merging     sync.Mutex
	onTrial     workspace.Span // tentative work whose gates have yet to decide; under merging
}

// shared is what the Executors of a run have in common.
type shared struct {
	root   *Executor
	spaces sync.Map // by branch
	warned sync.Map
	spares spares
}

// New returns an Executor.
func New(p Params) *Executor {
	run := new(shared)
	run.root = run.executor(p, p.StateDir, p.Run)
	return run.root
}

// Execute implements engine.Executor.
func (x *Executor) Execute(ctx context.Context, t *engine.Task) engine.Outcome {
	return x.withRoom(t, x.space(t).execute(ctx, t))
}

func (x *Executor) execute(ctx context.Context, t *engine.Task) engine.Outcome {
	log := x.openLog(t)
	defer log.Close()
	switch t.Step.Kind {
	case plan.Run:
		return x.run(ctx, t, log)
	case plan.RunGate:
		return x.gate(ctx, t, log)
	case plan.Agent:
		return x.agent(ctx, t, log, t.Stage.Schema)
	case plan.JudgeGate:
		return gates.OfJudge(x.agent(ctx, t, log, gates.VerdictSchema()))
	case plan.OpenWorktree:
		return x.openWorktree(ctx, t, log)
	case plan.CommitWorktree:
		return x.commitWorktree(ctx, t)
	case plan.Withdraw:
		return x.withdraw(context.WithoutCancel(ctx), t)
	case plan.Wait:
		return wait(ctx, t.Inputs.Until)
	case plan.Intake:
		return x.intake(ctx, t, log)
	case plan.Tasks:
		return x.tasks(t, log)
	case plan.GitHub:
		return x.github(ctx, t, log)
	case plan.Webhook:
		return x.webhook(ctx, t, log)
	}
	return engine.Outcome{Failure: machine.Fault(fmt.Sprintf("a %s step has no effect to execute", t.Step.Kind))}
}

// Recover implements engine.Executor.
func (x *Executor) Recover(ctx context.Context, t *engine.Task) engine.Outcome {
	outcome := engine.Outcome{Usage: t.LostUsage()}
	if x = x.space(t); t.Step.Edits() {
		if outcome, did := x.recoverApart(ctx, t, outcome); did {
			return x.withRoom(t, outcome)
		}
	} else if t.Tentative {
		if e, err := x.errandOf(agentOf(t.At)); err == nil && e.Phase == merged {
			x.tryOut(e.Trial)
		}
	}
	return x.withRoom(t, x.confinement.recover(ctx, t, outcome))
}

// Snapshot implements engine.Executor.
func (x *Executor) Snapshot(ctx context.Context, s engine.Space) (string, error) {
	tree, err := x.in(s).Workspace.Snapshot(ctx, "pass")
	if err != nil {
		err = cmp.Or(x.abortIfFull(err.Error()), err)
	}
	return tree, err
}

// Fact implements engine.Executor.
func (x *Executor) Fact(ctx context.Context, s engine.Space, name string) (string, error) {
	switch x = x.in(s); name {
	case "id":
		return x.Run, nil
	case "workspace":
		return x.Dir, nil
	case "branch":
		return x.Branch, nil
	case "base":
		return x.Base, nil
	case "diff":
		return x.Workspace.Diff(ctx, x.Tree)
	case "scratch":
		dir := filepath.Join(x.StateDir, "scratch")
		return dir, os.MkdirAll(dir, 0o700)
	}
	return "", fmt.Errorf("run has no field %q", name)
}

// environment returns what every process of a step is given.
func (x *Executor) environment(t *engine.Task, more ...string) []string {
	env := make([]string, 0, len(x.Env)+2+len(more))
	env = append(env, x.Env...)
	env = append(env, "FLEET_RUN="+x.Run, "FLEET_STAGE="+t.At.Stage)
	return append(env, more...)
}

// tag marks a step's processes, under the mark of their run.
func (x *Executor) tag(t *engine.Task) string { return x.Run + "/" + t.At.String() }

func failed(reason machine.Reason, format string, args ...any) machine.Failure {
	return machine.Failure{Reason: reason, Message: fmt.Sprintf(format, args...)}
}
