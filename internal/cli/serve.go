package cli

import (
	"context"

	"golang.org/x/sync/errgroup"
)

// A service runs until ctx ends, and then returns nil. Its error stops the daemon.
type service func(ctx context.Context) error

type serveCmd struct{}

func (c *serveCmd) Run(a *app) error {
	serveChannels, err := a.channelService()
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(a.ctx)
	for _, run := range []service{a.serveSchedules, a.serveWeb, serveChannels} {
		group.Go(func() error { return run(ctx) })
	}
	return group.Wait()
}
