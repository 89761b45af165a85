package cli

import (
	"context"

	"golang.org/x/sync/errgroup"
)

// A service runs until ctx ends, and then returns nil. Its error stops the daemon.
type service func(ctx context.Context) error

type serveCmd struct{}

// Help is the detail of the command's help.
func (c *serveCmd) Help() string {
	return `It fires schedules, and hosts the dashboard and the API on a free port of 127.0.0.1, or at --listen PORT or HOST:PORT.

  fleet status      where it is; with --json, "url"
  fleet dashboard   a link that signs a browser in
  fleet token       a token, for "Authorization: Bearer TOKEN"

/api/openapi.json lists the routes.`
}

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
