package stages

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/schema"
	"github.com/fleet/fleet/internal/provider"
)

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
