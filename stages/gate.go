package stages

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/gates"
	"github.com/fleet/fleet/internal/permission"
	"github.com/fleet/fleet/internal/proc"
	"github.com/fleet/fleet/internal/redact"
	"github.com/fleet/fleet/internal/sandbox"
)

// gate does a run gate. It runs what agents wrote, so it is confined as they are.
func (x *Executor) gate(ctx context.Context, t *engine.Task, log io.Writer) engine.Outcome {
	scratch, err := x.Fact(ctx, t.Space, "scratch")
	if err != nil {
		return engine.Outcome{Failure: machine.Fault(err.Error())}
	}
	step := sandbox.Step{
		Profile: permission.Profile{CanWrite: true, CanShell: true}, Scratch: scratch,
		Env: slices.Concat(x.Config.Ops.Withhold(redact.Withhold(x.environment(t))), t.Inputs.Env),
	}
	return x.confinement.confine(ctx, t, step, func(launcher, env []string) engine.Outcome {
		// What it left running could change files after they were checked.
		defer proc.Sweeper(x.tag(t))()
		outcome := gates.OfCommand(x.command(ctx, t, proc.Spec{Launcher: launcher, Env: slices.Concat(env, t.Inputs.Env)}, log))
		if text, _ := outcome.Text.(string); launcher != nil && !outcome.OK() && strings.Contains(strings.ToLower(text), "permission denied") {
			outcome.Message += " (if it was denied a folder that it needs, add that to sandbox.writable)"
		}
		return outcome
	})
}
