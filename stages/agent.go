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
		err = x.enforceable(choices)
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

// A conversation is the turns of one attempt. It listens to each.
type conversation struct {
	task    *engine.Task
	want    *schema.Schema
	session string // that it goes on from
	opening func(remembers bool) string
	usage   machine.Usage // of the turns that have ended
	company *Company
	relays  int // how many replies have held calls of its tools
}

func attemptAt(t *engine.Task, want *schema.Schema) *conversation {
	return &conversation{task: t, want: want, session: t.Session, opening: func(remembers bool) string { return prompt(t, remembers) }}
}

// hold takes one turn, and then repair turns until the reply meets the schema.
// Sessions carry their provider's name, since no other can go on from them.
func (c *conversation) hold(ctx context.Context, agent choice, req provider.Request) (outcome engine.Outcome) {
	session, remembers := strings.CutPrefix(c.session, agent.name+":")
	if remembers {
		req.Session = session
	}
	req.Model, req.Listener, req.Steer, req.Prompt = agent.model, c, c.task.Steer, c.opening(remembers)+SchemaRequest(c.want)
	for repairs := 0; ; {
		if left := c.task.MaxCostUSD; left > 0 {
			if req.MaxCostUSD = left - c.usage.CostUSD; req.MaxCostUSD <= 0 {
				return classify(outcome, provider.Reply{}, &provider.Error{Class: provider.Budget})
			}
		}
		fmt.Fprintf(req.Log, "--- prompt\n%s\n--- reply\n", req.Prompt)
		provider.Transcribe(req.Log, provider.Entry{Kind: provider.Prompted, Text: req.Prompt})
		reply, err := agent.Turn(ctx, req)
		if reply.Text != "" {
			provider.Transcribe(req.Log, provider.Entry{Kind: provider.Replied, Text: reply.Text})
		}
		if failure, ok := errors.AsType[*provider.Error](err); !ok || failure.Class != provider.Unusable {
			c.usage = c.with(reply.Spend)
			c.task.Spent(c.usage)
		}
		if outcome.Usage = c.usage; err != nil {
			return classify(outcome, reply, err)
		}
		if reply.Session != "" {
			outcome.Session = agent.name + ":" + reply.Session
		}
		req.Session = reply.Session
		if req.Prompt, err = c.relay(ctx, agent, req, reply.Text); err != nil {
			return classify(outcome, reply, err)
		} else if req.Prompt != "" {
			continue
		}
		if message, more := c.task.LateSteer(); more { // or the provider takes none during a turn
			req.Prompt = message + SchemaRequest(c.want)
			continue
		}
		if c.want == nil {
			outcome.Output = reply.Text
			return outcome
		}
		outcome.Text = reply.Text
		if outcome.Output, err = c.want.Parse(reply.Text); err == nil {
			return outcome
		}
		if repairs++; repairs > schema.RepairTurns {
			outcome.Failure = failed(machine.ReasonInvalidOutput, "after %d repair turns, %v", schema.RepairTurns, err)
			return outcome
		}
		req.Prompt = "Your reply cannot be used: " + err.Error() + SchemaRequest(c.want)
	}
}

// with returns the attempt's usage with one more turn's.
func (c *conversation) with(s provider.Spend) machine.Usage {
	total := c.usage
	total.Add(machine.Usage{AgentCalls: 1, InputTokens: s.InputTokens, OutputTokens: s.OutputTokens, CostUSD: s.CostUSD, CostUnknown: !s.Priced})
	return total
}

func (c *conversation) Tools(running int)      { c.task.Tools(running) }
func (c *conversation) Spent(s provider.Spend) { c.task.Spent(c.with(s)) }

func (c *conversation) ServerFailed(name, why string) {
	c.task.Warn(fmt.Sprintf("goes on without the MCP server %q: %s", name, why))
}

func classify(outcome engine.Outcome, reply provider.Reply, err error) engine.Outcome {
	outcome.Failure, outcome.Text = failed(machine.ReasonError, "%v", err), reply.Text
	if reply.Text == "" && !errors.Is(err, context.Canceled) {
		outcome.Text = err.Error()
	}
	known, ok := errors.AsType[*provider.Error](err)
	if !ok {
		return outcome
	}
	switch outcome.RetryAt = known.RetryAt; known.Class {
	case provider.Exit:
		outcome.Reason, outcome.ExitCode = machine.ReasonExit, &known.ExitCode
	case provider.Unusable:
		outcome.Final = true
	case provider.Auth:
		outcome.Hold = machine.Login
	case provider.Quota:
		outcome.Hold = machine.Quota
	case provider.RateLimit:
		outcome.Hold = machine.RateLimit
	case provider.Transient:
		outcome.Hold = machine.Transient
	case provider.Budget:
		outcome.Hold, outcome.Message = machine.Budget, "its share of the budget in dollars is spent; if no more is left, give a larger --budget-usd"
	}
	return outcome
}
