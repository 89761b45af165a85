package gates

import (
	"context"
	"sync"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/workspace"
)

// A Protector puts back the protected files that agents change.
//
// Agents that overlap share the "before" of the first of them. Otherwise a
// later one could take an earlier one's change for the user's, and keep it.
type Protector struct {
	Workspace *workspace.Workspace
	Globs     []string

	mu     sync.Mutex
	inside int
	saved  string // the command that reapplies all that has been put back since "before"
	fault  error  // why files could not be put back. "Before" is then kept, for a resumed run to try again
}

// Around runs an agent, then puts back what it had no leave to change.
func (p *Protector) Around(ctx context.Context, t *engine.Task, agent func() engine.Outcome) engine.Outcome {
	if len(p.Globs) == 0 {
		return agent()
	}
	ctx = context.WithoutCancel(ctx) // a cancelled agent's changes are put back too
	earlier, err := p.enter(ctx)
	if err != nil {
		return engine.Outcome{Failure: machine.Fault("cannot record the protected files: " + err.Error())}
	}
	outcome := agent()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.inside--
	if outcome = p.restore(ctx, t, outcome); outcome.Reapply == earlier {
		outcome.Reverted, outcome.Reapply = nil, "" // all of it was put back before this agent began
	}
	return outcome
}

// Recover does what Around had no chance to, because its process died.
func (p *Protector) Recover(ctx context.Context, t *engine.Task, outcome engine.Outcome) engine.Outcome {
	if len(p.Globs) == 0 {
		return outcome
	}
	return p.restore(ctx, t, outcome)
}

func (p *Protector) enter(ctx context.Context) (saved string, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.fault != nil {
		return "", p.fault
	} else if p.inside == 0 {
		p.saved, err = "", p.Workspace.Guard(ctx, p.Globs...)
	}
	if err == nil {
		p.inside++
	}
	return p.saved, err
}

func (p *Protector) restore(ctx context.Context, t *engine.Task, outcome engine.Outcome) engine.Outcome {
	revert, err := p.Workspace.Restore(ctx, workspace.Rules{Protect: p.Globs, MayEdit: t.Inputs.MayEdit, MayAdd: t.Inputs.MayAdd})
	if p.saved, p.fault = revert.Command, err; p.inside == 0 && err == nil {
		err = p.Workspace.Release()
	}
	if outcome.Reverted, outcome.Reapply = revert.Paths, revert.Command; err != nil {
		outcome.Failure = machine.Fault("cannot put back the protected files: " + err.Error())
	}
	return outcome
}
