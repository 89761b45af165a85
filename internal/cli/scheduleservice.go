package cli

import "context"

// serveSchedules is the daemon's service for schedules.
func (a *app) serveSchedules(ctx context.Context) error {
	<-ctx.Done()
	return nil
}
