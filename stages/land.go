package stages

import (
	"context"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/internal/workspace"
	"github.com/fleet/fleet/internal/worktree"
)

// Land merges work that an agent has finished on another computer, and whose turn has come.
// The agent is asked to resolve any conflict. The outcome is of that alone, and so has no output.
func (x *Executor) Land(ctx context.Context, t *engine.Task, work workspace.Span) engine.Outcome {
	log := x.openLog(t)
	defer log.Close()
	trip := trip{x, &errand{Name: worktree.Name("", x.Run, t.At.String()), At: t.At}, t, log}
	defer func() { x.spaces.Delete(trip.Own.Branch) }()
	err := trip.prepare(ctx)
	if err == nil {
		err = trip.layOwn(ctx, work.To)
	}
	if err == nil {
		trip.From, trip.Work.Tree, trip.Phase = work.From, work.To, worked
		err = trip.land(ctx)
	}
	var outcome engine.Outcome
	if err != nil {
		outcome = outcomeOf(err)
	}
	return x.withRoom(t, trip.report(outcome))
}
