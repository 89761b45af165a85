package stages

import (
	"context"
	"time"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
)

// wait sleeps until an instant. Timers stand still while the computer sleeps,
// so it looks at the clock again every minute.
func wait(ctx context.Context, until time.Time) engine.Outcome {
	for time.Now().Before(until) {
		select {
		case <-ctx.Done():
			return engine.Outcome{Failure: failed(machine.ReasonError, "%v", ctx.Err())}
		case <-time.After(min(time.Until(until), time.Minute)):
		}
	}
	return engine.Outcome{}
}
