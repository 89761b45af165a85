package stages

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/schema"
	"github.com/fleet/fleet/internal/proc"
	"github.com/fleet/fleet/internal/provider"
)

// agent makes one attempt at a task.
func (x *Executor) agent(ctx context.Context, t *engine.Task, log io.Writer, want *schema.Schema) engine.Outcome {
	if t.Apart {
		return x.apart(ctx, t, log)
	}
	return x.converse(ctx, log, x.Company.join(attemptAt(t, want)))
}

// converse holds a conversation, on the fallback too if the provider cannot serve it.
func (x *Executor) converse(ctx context.Context, log io.Writer, talk *conversation) engine.Outcome {
	t := talk.task
	talk.company = x.Company
	choices, err := x.choices(t.Step.Role, t.Inputs)
	if err == nil {
		err = x.enforceable(choices, t.Budget)
	}
	if err != nil {
		return engine.Outcome{Failure: machine.Fault(err.Error())}
	}
	req, err := x.request(t, log, talk.want)
	if err != nil {
		return engine.Outcome{Failure: machine.Fault(err.Error())}
	}
	if first := choices[0]; first.Traits(req.Env).OwnModel && cmp.Or(first.model, t.Inputs.Effort, t.Step.Role.Effort) != "" {
		t.Warn(fmt.Sprintf("asks for a model or an effort, which is not sent: %s uses its own", first.name))
	}
	var writable []string
	for _, c := range choices {
		writable = append(writable, c.Traits(req.Env).Writable...)
	}
	return x.confinement.around(ctx, t, req.Env, writable, x.decided(t.Step.Role, choices), func(launcher, env []string) engine.Outcome {
		req.Launcher, req.Env = launcher, env
		// What an agent left running could change the tree after it was compared.
		defer proc.Sweep(req.Tag)
		outcome := talk.hold(ctx, x.withServers(choices[0], t), req)
		if len(choices) > 1 && ctx.Err() == nil && needsFallback(t, outcome, choices[0].Traits(req.Env)) {
			t.Warn(fmt.Sprintf("falls back from %s to %s: %s", choices[0], choices[1], outcome.Message))
			if second := talk.hold(ctx, x.withServers(choices[1], t), req); !soonerBack(outcome, second) {
				outcome = second
			}
		}
		outcome.Usage = talk.usage
		return outcome
	})
}

func (x *Executor) request(t *engine.Task, log io.Writer, want *schema.Schema) (provider.Request, error) {
	role := t.Step.Role
	req := provider.Request{
		System: role.System, Effort: cmp.Or(t.Inputs.Effort, role.Effort, x.Config.WorkerEffort()), LongContext: x.Config.WorkerLongContext(),
		Profile: role.Profile, Dir: x.Dir, StateDir: filepath.Join(x.StateDir, "agents"), Log: log,
		Env: x.Config.Ops.Withhold(x.environment(t, "FLEET_ROLE="+role.Name, "FLEET_AGENT_TYPE="+role.AgentType)), Tag: x.tag(t),
	}
	if x.System != nil {
		var err error
		if req.System, err = x.System(t); err != nil {
			return req, err
		}
	}
	if want != nil {
		req.Schema = want.JSON()
	}
	return req, x.equip(&req, t)
}
