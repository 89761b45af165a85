package stages

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/gates"
	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/mcp"
	"github.com/fleet/fleet/internal/proc"
	"github.com/fleet/fleet/internal/redact"
	"github.com/fleet/fleet/internal/sandbox"
)

// copilotLogin is the one GitHub token that an agent is given, if it is Copilot.
const copilotLogin = "COPILOT_GITHUB_TOKEN"

// A confinement holds a run's agents and gates to what they may change and know.
type confinement struct {
	protector gates.Protector
	warden    *sandbox.Warden
	enforced  bool // by the kernel
}

// A confined function starts its programs behind a launcher, in an environment.
type confined = func(launcher, env []string) engine.Outcome

// enforced reports whether the kernel confines the run's agents and gates.
func (p *Params) enforced() bool {
	available, _ := sandbox.Status()
	return available && (p.Config == nil || !p.Config.Sandbox.Off)
}

func newConfinement(p Params) *confinement {
	settings := cmp.Or(p.Config, new(config.Config)) // an Executor that only gives facts has none
	enforced := p.enforced()
	return &confinement{
		enforced:  enforced,
		protector: gates.Protector{Workspace: p.Workspace, Globs: p.Protect},
		warden: sandbox.NewWarden(sandbox.Site{
			Dir: p.Dir, Home: settings.Home, StateDir: p.StateDir,
			Writable: settings.Sandbox.Writable, Enforced: enforced,
			Adapters: settings.Ops.AdaptersDir, Credentials: settings.Credentials, Descriptor: settings.DescriptorPath(),
		}, p.Workspace.Beside("sandbox")),
	}
}

// decided reports whether an agent can write only by tool calls that fleet decides.
func (p *Params) decided(role *plan.Role, choices []choice) bool {
	served := p.Servers != nil && slices.ContainsFunc(p.Servers.Servers, func(s *mcp.Server) bool { return role.Servers.Allows(s.Name, p.Config.MCPBypass()) })
	return !role.Profile.CanShell && !role.Profile.UnknownTools && !served &&
		!slices.ContainsFunc(choices, func(c choice) bool { return !c.Traits(p.Env).Asks })
}

// ChecksTree reports whether a step may be an agent that only a check of the
// tree holds to its profile. That check would put back what others wrote meanwhile.
func (p *Params) ChecksTree(step *plan.Step) bool {
	if step.Role == nil || p.enforced() {
		return false
	}
	in, known := step.KnownChoice()
	choices, err := p.choices(step.Role, in)
	return !known || err != nil || !p.decided(step.Role, choices)
}

// around runs an agent, giving it the words to put before its program and its
// environment. Writable is where its provider keeps its own state.
func (c *confinement) around(ctx context.Context, t *engine.Task, env, writable []string, decided bool, agent confined) engine.Outcome {
	step := sandbox.Step{Profile: t.Step.Role.Profile, Env: redact.Withhold(env), State: writable, Decided: decided}
	isCopilot := slices.ContainsFunc(writable, func(path string) bool { return filepath.Base(path) == "copilot" })
	if token := proc.Getenv(env, copilotLogin); isCopilot && token != "" {
		step.Env = append(step.Env, copilotLogin+"="+token)
	}
	return c.confine(ctx, t, step, func(launcher, env []string) engine.Outcome {
		if !step.Profile.Writes() && (decided || c.enforced) { // any change to a protected file is someone else's
			return agent(launcher, env)
		}
		return c.protector.Around(ctx, t, func() engine.Outcome {
			if len(c.protector.Globs) > 0 {
				defer c.warden.Check(context.WithoutCancel(ctx)) // before the protector undoes the evidence
			}
			return agent(launcher, env)
		})
	})
}

func (c *confinement) confine(ctx context.Context, t *engine.Task, step sandbox.Step, work confined) engine.Outcome {
	ctx = context.WithoutCancel(ctx) // a cancelled step is checked too
	step.Name = t.At.String()
	policy, err := c.warden.Enter(ctx, step)
	if err != nil {
		return c.leave(ctx, t, engine.Outcome{Failure: machine.Fault("cannot prepare the sandbox: " + err.Error())})
	}
	return c.leave(ctx, t, work(policy.Launcher(), policy.Environment(step.Env)))
}

// leave turns a breach into a failure that no retry or route can pass over.
func (c *confinement) leave(ctx context.Context, t *engine.Task, outcome engine.Outcome) engine.Outcome {
	breaches, err := c.warden.Leave(ctx, t.At.String())
	if err != nil {
		breaches = append(breaches, "cannot check the sandbox: "+err.Error())
	}
	if len(breaches) > 0 {
		outcome.Failure = machine.Fault(strings.Join(breaches, "; "))
	}
	return outcome
}

// recover does for a step whose process died what around had no chance to.
func (c *confinement) recover(ctx context.Context, t *engine.Task, outcome engine.Outcome) engine.Outcome {
	if outcome = c.leave(ctx, t, outcome); t.Step.Role == nil {
		return outcome
	}
	return c.protector.Recover(ctx, t, outcome)
}
