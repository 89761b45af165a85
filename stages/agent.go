package stages

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/schema"
	"github.com/fleet/fleet/gates"
	"github.com/fleet/fleet/internal/proc"
	"github.com/fleet/fleet/internal/provider"
)

const (
	repairTurns = 2
	maxListed   = 50
)

// Prompt returns what an agent is told at the start of an attempt.
func Prompt(t *engine.Task) string {
	var parts []string
	if !t.HasFeedback || t.Session == "" {
		parts = append(parts, t.Inputs.Prompt)
	}
	if t.HasFeedback {
		parts = append(parts, "Your work did not pass its gates. Put right what they found, below. "+gates.Quote("gate-output", t.Feedback))
	}
	if n := len(t.Reverted); n > 0 {
		list := "- " + strings.Join(t.Reverted[:min(n, maxListed)], "\n- ")
		if n > maxListed {
			list += fmt.Sprintf("\n- and %d more", n-maxListed)
		}
		parts = append(parts, "Your last attempt changed these protected files, and they were put back. Do the work without changing them.\n\n"+list)
	}
	return strings.Join(parts, "\n\n")
}

// SchemaRequest returns what is added to a prompt whose reply must meet a schema.
func SchemaRequest(s *schema.Schema) string {
	if s == nil {
		return ""
	}
	return "\n\nEnd your reply with one JSON value that meets this JSON Schema:\n\n" + string(s.JSON())
}

func (x *Executor) agent(ctx context.Context, t *engine.Task, log io.Writer, prompt string, want *schema.Schema) engine.Outcome {
	role := t.Step.Role
	agent, err := x.Provider(cmp.Or(t.Inputs.Provider, role.Provider))
	if err != nil {
		return engine.Outcome{Failure: machine.Fault(err.Error())}
	}
	req := provider.Request{
		System: role.System, Prompt: prompt + SchemaRequest(want), Session: t.Session,
		Model: cmp.Or(t.Inputs.Model, role.Model, x.Config.Model), Effort: cmp.Or(t.Inputs.Effort, role.Effort, x.Config.Effort),
		Profile: role.Profile, Dir: x.Dir, StateDir: filepath.Join(x.StateDir, "agents"), Log: log,
		Env: x.environment(t, "FLEET_ROLE="+role.Name, "FLEET_AGENT_TYPE="+role.AgentType), Tag: x.tag(t),
	}
	if want != nil {
		req.Schema = want.JSON()
	}
	return x.confinement.around(ctx, t, req.Env, agent.Traits(req.Env).Writable, func(launcher, env []string) engine.Outcome {
		req.Launcher, req.Env = launcher, env
		// What an agent left running could change the tree after it was compared.
		defer proc.Sweep(req.Tag)
		return converse(ctx, agent, req, want)
	})
}

// converse takes one turn, and then repair turns until the reply meets the schema.
func converse(ctx context.Context, agent provider.Provider, req provider.Request, want *schema.Schema) (outcome engine.Outcome) {
	for turn := 0; ; turn++ {
		fmt.Fprintf(req.Log, "--- prompt\n%s\n--- reply\n", req.Prompt)
		reply, err := agent.Turn(ctx, req)
		outcome.Usage.Add(machine.Usage{AgentCalls: 1, InputTokens: reply.InputTokens, OutputTokens: reply.OutputTokens, CostUSD: reply.CostUSD, CostUnknown: !reply.Priced})
		outcome.Session = reply.Session
		if err != nil {
			return classify(outcome, reply, err)
		}
		if want == nil {
			outcome.Output = reply.Text
			return outcome
		}
		outcome.Text = reply.Text
		if outcome.Output, err = want.Parse(reply.Text); err == nil {
			return outcome
		}
		if turn == repairTurns {
			outcome.Failure = failed(machine.ReasonInvalidOutput, "after %d repair turns, %v", repairTurns, err)
			return outcome
		}
		req.Session, req.Prompt = reply.Session, "Your reply cannot be used: "+err.Error()+SchemaRequest(want)
	}
}

func classify(outcome engine.Outcome, reply provider.Reply, err error) engine.Outcome {
	outcome.Failure, outcome.Text = failed(machine.ReasonError, "%v", err), reply.Text
	if reply.Text == "" && !errors.Is(err, context.Canceled) {
		outcome.Text = err.Error()
	}
	if known, ok := errors.AsType[*provider.Error](err); ok {
		switch known.Class {
		case provider.Exit:
			outcome.Reason, outcome.ExitCode = machine.ReasonExit, &known.ExitCode
		case provider.Auth:
			outcome.Hold = machine.Login
		case provider.Quota:
			outcome.Hold = machine.Quota
		}
	}
	return outcome
}
