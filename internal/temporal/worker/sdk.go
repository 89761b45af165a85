package worker

import (
	"context"
	"log/slog"
	"time"

	"go.temporal.io/api/common/v1"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/converter"
)

// beat tells Temporal that this worker lives, until it is stopped. A cancel comes back the same way.
func beat(ctx context.Context) (stop func()) {
	ticker, done := time.NewTicker(activity.GetInfo(ctx).HeartbeatTimeout/beats), make(chan struct{})
	go func() {
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				activity.RecordHeartbeat(ctx)
			case <-done:
				return
			}
		}
	}()
	return func() { close(done) }
}

// An insistent codec gives back a task that it cannot read, for a worker with the right key. An error would fail the run.
type insistent struct{ converter.PayloadCodec }

func insist(codec converter.PayloadCodec) converter.PayloadCodec { return insistent{codec} }

func (c insistent) Decode(payloads []*common.Payload) ([]*common.Payload, error) {
	decoded, err := c.PayloadCodec.Decode(payloads)
	if err != nil {
		panic(err)
	}
	return decoded, nil
}

// warnings passes on no more of the SDK's log than those.
type warnings struct{ slog.Handler }

func (warnings) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }

func (h warnings) WithAttrs(attrs []slog.Attr) slog.Handler {
	return warnings{h.Handler.WithAttrs(attrs)}
}
