// Package web serves the dashboard and the API.
package web

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/runs"
	"github.com/fleet/fleet/internal/web/access"
	"github.com/fleet/fleet/internal/web/api"
	"github.com/fleet/fleet/internal/web/descriptor"
)

// Params are what a Server needs.
type Params struct {
	Host *runs.Host
	// Flags are given to the runs that it starts in the host's own project.
	Flags []config.Flag
	// Routes are served beside its own, with the same checks, and are in its OpenAPI document.
	Routes []api.Route
	// Idle, unless 0, is how long it lasts with no request.
	Idle time.Duration
}

// A Server is the dashboard and the API at one address.
type Server struct {
	Params
	Descriptor descriptor.Descriptor

	listener net.Listener
	guard    *access.Guard
	started  time.Time
	reels    reels
	open     atomic.Int64 // requests in hand
	answered atomic.Int64
}

// Listen takes the configured address, or a free port if another server of this
// home has that. Of several daemons, the first is the one that fleet finds.
func Listen(ctx context.Context, p Params) (*Server, error) {
	c := p.Host.Config
	address := c.Server.Listen
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, runs.Usage(fmt.Errorf("--listen: %w", err))
	}
	host = cmp.Or(host, "127.0.0.1")
	other, _, taken := descriptor.Find(ctx, c.DescriptorPath())
	if taken && port == fmt.Sprint(other.Port) {
		port = "0"
	}
	s := &Server{Params: p, started: time.Now(), guard: &access.Guard{Tokens: access.Tokens{Home: c.Home}, Names: c.Server.Hosts}}
	if s.listener, err = net.Listen("tcp", net.JoinHostPort(host, port)); err != nil {
		return nil, runs.Usage(fmt.Errorf("--listen: %w", err))
	}
	at := s.listener.Addr().(*net.TCPAddr)
	s.Descriptor = descriptor.Descriptor{Host: at.IP.String(), Port: at.Port, Token: s.guard.Grant(access.Read), PID: os.Getpid(), InstanceID: rand.Text(), Viewer: p.Idle > 0}
	if at.IP.IsUnspecified() {
		s.Descriptor.Host = "127.0.0.1"
	}
	if !taken || other.Viewer {
		if err := s.Descriptor.Write(c.DescriptorPath()); err != nil {
			return nil, errors.Join(err, s.listener.Close())
		}
	}
	return s, nil
}

// Exposed reports whether other computers can reach the server.
func (s *Server) Exposed() bool { return !s.listener.Addr().(*net.TCPAddr).IP.IsLoopback() }

// Serve answers requests until ctx ends, or it has been idle.
func (s *Server) Serve(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	server := &http.Server{
		Handler: s.handler(), BaseContext: func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
	}
	defer server.Close()
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(s.listener) }()
	path := s.Host.Config.DescriptorPath()
	defer s.Descriptor.Withdraw(path)
	used, answered := time.Now(), int64(0)
	every := time.Second
	if s.Idle == 0 { // only the descriptor needs looking after, and a daemon at rest should cost nothing
		every = 30 * time.Second
	}
	for tick := time.Tick(every); s.Idle == 0 || time.Since(used) < s.Idle; {
		select {
		case <-ctx.Done():
			return nil
		case err := <-failed:
			return err
		case <-tick:
		}
		if now := s.answered.Load(); now != answered || s.open.Load() > 0 {
			used, answered = time.Now(), now
		}
		if _, err := os.Stat(s.Host.Config.Home); err != nil && s.Idle > 0 {
			break // nobody watches a server in the background, and its home has gone
		}
		s.Descriptor.Renew(path)
	}
	return nil
}
