package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/launch"
	"github.com/fleet/fleet/internal/web"
	"github.com/fleet/fleet/internal/web/access"
	"github.com/fleet/fleet/internal/web/descriptor"
)

// viewerIdle is how long a dashboard that was started in the background lasts unused.
const viewerIdle = time.Hour

type dashboardCmd struct {
	ID string `arg:"" optional:"" name:"run" help:"The run to open: its id, a unique prefix of one, or \"last\"."`
	// Hold makes this process the server, for the fleet that launched it.
	Hold bool `hidden:""`
}

func (c *dashboardCmd) Run(a *app) error {
	if c.Hold {
		return a.holdViewer()
	}
	page := "/"
	if c.ID != "" {
		r, err := a.host.Open(c.ID)
		if err != nil {
			return err
		}
		page = "/runs/" + r.ID
	}
	server, err := a.viewer()
	if err != nil {
		return err
	}
	link, err := a.link(server, page)
	if err != nil {
		return err
	}
	return a.printOne("url", link, link)
}

// link returns an address that signs one browser in. Its ticket is in the fragment, which is never sent.
func (a *app) link(server descriptor.Descriptor, page string) (string, error) {
	ticket, err := access.Tokens{Home: a.host.Config.Home}.Issue(access.Exchange)
	return server.URL() + "/#" + page + "?ticket=" + ticket, err
}

// announce gives a link only to a terminal: anything else may be a log, which agents can read.
func (a *app) announce(server descriptor.Descriptor) error {
	if !isTerminal(a.stderr) {
		a.notef("the dashboard and API are at %s; `fleet dashboard` prints a link that signs in", server.URL())
		return nil
	}
	link, err := a.link(server, "/")
	if err == nil {
		fmt.Fprintln(a.stderr, "the dashboard is at", link)
	}
	return err
}

// flagsForRuns returns the flags that a server gives its runs: all but those that are about this process.
func (a *app) flagsForRuns() []config.Flag {
	return slices.DeleteFunc(slices.Clone(a.flags), func(f config.Flag) bool {
		return slices.Contains([]string{"json", "detach", "listen", "forensic-viewer"}, f.Setting.Flag)
	})
}

func (a *app) listen(ctx context.Context, idle time.Duration) (*web.Server, error) {
	server, err := web.Listen(ctx, web.Params{Host: a.host, Flags: a.flagsForRuns(), Idle: idle})
	if err == nil && server.Exposed() {
		a.notef("fleet: warning: other computers can reach the server, and it does not encrypt; put a TLS proxy or a tunnel in front")
	}
	return server, err
}

// serveWeb is the daemon's service for the dashboard and the API.
func (a *app) serveWeb(ctx context.Context) error {
	server, err := a.listen(ctx, 0)
	if err == nil {
		err = a.announce(server.Descriptor)
	}
	if err != nil {
		return err
	}
	return server.Serve(ctx)
}

func (a *app) holdViewer() error {
	server, err := a.listen(a.ctx, viewerIdle)
	if err != nil {
		return err
	}
	if a.launched != nil {
		a.launched.UnderWay("dashboard")
	}
	return server.Serve(a.ctx)
}

// viewer returns the server that is up, or starts one that fires no schedules. It passes on no
// flag but the address, so that what one command was trusted with does not outlast it.
func (a *app) viewer() (descriptor.Descriptor, error) {
	c := a.host.Config
	if err := os.MkdirAll(c.Home, 0o700); err != nil {
		return descriptor.Descriptor{}, err
	}
	turn := flock.New(filepath.Join(c.Home, "viewer.lock"))
	defer turn.Close()
	if _, err := turn.TryLockContext(a.ctx, 10*time.Millisecond); err != nil {
		return descriptor.Descriptor{}, err
	}
	server, _, up := descriptor.Find(a.ctx, c.DescriptorPath())
	if up {
		if a.flagged("listen") && !a.relayed {
			a.notef("fleet: warning: --listen has no effect, since a server is already up at %s", server.URL())
		}
		return server, nil
	}
	if _, err := (launch.Call{Words: []string{"dashboard", "--hold", "--listen=" + c.Server.Listen}}).Start(c.Home, ""); err != nil {
		return server, err
	}
	if server, _, up = descriptor.Find(a.ctx, c.DescriptorPath()); !up {
		return server, errors.New("the dashboard was started, but does not answer")
	}
	return server, nil
}

// attendViewer sweeps a stale descriptor away, and does what --forensic-viewer asks.
func (a *app) attendViewer() error {
	c := a.host.Config
	if a.launched != nil { // its parent has
		return nil
	} else if c.Server.Sweep {
		descriptor.Sweep(a.ctx, c.DescriptorPath())
	}
	if !c.Server.Viewer || a.isCommand("serve", "dashboard") {
		return nil
	}
	server, err := a.viewer()
	if err != nil {
		return err
	}
	return a.announce(server)
}
