package stages

import (
	"context"
	"slices"
	"strings"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/gates"
)

// A confinement holds a run's agents to what they may change and know.
type confinement struct {
	protector gates.Protector
}

func newConfinement(p Params) *confinement {
	return &confinement{protector: gates.Protector{Workspace: p.Workspace, Globs: p.Protect}}
}

// around runs an agent, giving it the words to put before its program and its
// environment. Writable is where its provider keeps its own state.
func (c *confinement) around(ctx context.Context, t *engine.Task, env, writable []string, agent func(launcher, env []string) engine.Outcome) engine.Outcome {
	env = slices.DeleteFunc(env, func(entry string) bool { return strings.HasPrefix(entry, secretPrefix) })
	return c.protector.Around(ctx, t, func() engine.Outcome { return agent(nil, env) })
}

// recover does for a step whose process died what around had no chance to.
func (c *confinement) recover(ctx context.Context, t *engine.Task, outcome engine.Outcome) engine.Outcome {
	if t.Step.Role == nil {
		return outcome
	}
	return c.protector.Recover(ctx, t, outcome)
}
