package runs

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/stages"
)

// loopOf describes a run that is a loop, or returns nil. It refuses a goal that nobody has agreed to leave to Claude.
func (h *Host) loopOf(p *plan.Plan, params map[string]any) (*journal.Loop, error) {
	if !p.Root.Def.Loop {
		return nil, nil
	}
	loop := &journal.Loop{Goal: value.Text(params["goal"]), Interval: value.Text(params["interval"]), MaxNoops: h.Config.Tasks.MaxNoops}
	if loop.Goal != "" && !h.Config.Unattended && h.claudeWrites(p) {
		return nil, RefusedError{definitions.Problems{{Message: "Goal-driven loops require --unattended under --provider claude."}}}
	}
	return loop, nil
}

// claudeWrites reports whether Claude may be an agent of the plan that can change things.
func (h *Host) claudeWrites(p *plan.Plan) bool {
	usual, _ := h.DefaultProvider() // with none, no agent starts
	isClaude := func(choice string) bool {
		name, _, _ := strings.Cut(choice, ":")
		kind, _ := providerCommand(h.Config, name)
		return kind == "claude"
	}
	for _, step := range Steps(p) {
		if step.Kind != plan.Agent || !step.Role.Profile.Writes() {
			continue
		}
		in, _ := step.KnownChoice()
		if isClaude(cmp.Or(in.Provider, step.Role.Provider, usual)) || isClaude(cmp.Or(in.Fallback, step.Role.Fallback, h.Config.Fallback)) {
			return true
		}
	}
	return false
}

// A sleeper is the Executor of a loop, which lets other runs into its checkout between ticks.
type sleeper struct {
	*stages.Executor
	run *Run
}

// Execute implements engine.Executor.
func (s sleeper) Execute(ctx context.Context, t *engine.Task) engine.Outcome {
	r := s.run
	if t.Step.Kind != plan.Wait || t.At.Path != "" || r.unlock == nil || !alone(t.Stage, r.Machine.Plan.Root) {
		return s.Executor.Execute(ctx, t)
	}
	writes, checks := treeUse(r.Machine.Plan, &s.Params)
	r.unlock()
	outcome := s.Executor.Execute(ctx, t)
	if !outcome.OK() || !writes && !checks {
		return outcome
	}
	_, unlock, err := r.holdCheckout(ctx, r.Workspace, writes, t.Warn, keepWaiting)
	if unlock != nil {
		r.unlock = unlock
	}
	if err != nil {
		return engine.Outcome{Failure: machine.Failure{Reason: machine.ReasonError, Message: err.Error(), Final: ctx.Err() == nil}}
	}
	if moved, _ := movedOff(r.Workspace, r.Branch); moved != "" {
		outcome.Failure = machine.Fault("the loop " + moved)
	}
	return outcome
}

// alone reports whether nothing else of a workflow can run beside a stage.
func alone(s *plan.Stage, w *plan.Workflow) bool {
	return s.ForEach == nil && s.Def.Timeout == nil && !slices.ContainsFunc(w.Stages[:w.Declared], func(other *plan.Stage) bool {
		return other != s && !other.Precedes(s) && !s.Precedes(other)
	})
}
