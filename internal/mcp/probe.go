package mcp

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sync/errgroup"

	"github.com/fleet/fleet/internal/provider"
	"github.com/fleet/fleet/internal/redact"
)

const maxProbes = 16 // at once

// A Prober tries servers as an agent would start them.
type Prober struct {
	Dir      string
	Env      []string
	Timeout  time.Duration // for each server
	Redactor *redact.Redactor
}

// A Status is what came of trying a server.
type Status struct {
	State   State
	Problem string
	Tools   []string
}

// Probe connects to the servers that are Ready, in parallel, and lists their
// tools. Any other keeps its state. No process is left running.
func (p Prober) Probe(ctx context.Context, servers []*Server) []Status {
	statuses := make([]Status, len(servers))
	var group errgroup.Group
	group.SetLimit(maxProbes)
	for i, s := range servers {
		if statuses[i] = (Status{State: s.State, Problem: s.Problem}); s.State == Ready {
			group.Go(func() error {
				statuses[i] = p.probe(ctx, s)
				return nil
			})
		}
	}
	_ = group.Wait()
	return statuses
}

func (p Prober) probe(ctx context.Context, s *Server) Status {
	ctx, cancel := context.WithTimeoutCause(ctx, p.Timeout, fmt.Errorf("no answer in %v", p.Timeout))
	defer cancel()
	try := p.remote
	if s.Transport == Stdio {
		try = p.local
	}
	tools, err := try(ctx, s.launch)
	if err != nil {
		return Status{State: Failed, Problem: s.hide(p.Redactor, cmp.Or(context.Cause(ctx), err).Error())}
	}
	return Status{State: Connected, Tools: tools}
}

func (p Prober) local(ctx context.Context, s provider.MCPServer) ([]string, error) {
	var env []string
	for name, value := range s.Env {
		env = append(env, name+"="+value)
	}
	process := provider.Request{Dir: p.Dir, Env: p.Env, Tag: "mcp-" + rand.Text(), Log: io.Discard}.Start(append([]string{s.Command}, s.Args...), env...)
	defer context.AfterFunc(ctx, func() { _ = process.Stop() })()
	tools, err := listTools(ctx, &sdk.IOTransport{Reader: io.NopCloser(process.Stdout), Writer: process.Stdin})
	if died := process.Stop(); err != nil {
		return nil, cmp.Or(died, err)
	}
	return tools, nil
}

func (Prober) remote(ctx context.Context, s provider.MCPServer) ([]string, error) {
	address, err := url.Parse(s.URL)
	if err != nil {
		return nil, err
	}
	client := &http.Client{Transport: carrier{ctx, address.Host, s.Headers}}
	if s.Transport == SSE {
		return listTools(ctx, &sdk.SSEClientTransport{Endpoint: s.URL, HTTPClient: client})
	}
	return listTools(ctx, &sdk.StreamableClientTransport{Endpoint: s.URL, HTTPClient: client, MaxRetries: -1, DisableStandaloneSSE: true})
}

// A carrier adds a server's headers to the requests for its host, and holds to
// the time limit those that the library sends on its way out.
type carrier struct {
	ctx     context.Context
	host    string
	headers map[string]string
}

func (c carrier) RoundTrip(r *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancel(r.Context())
	context.AfterFunc(c.ctx, cancel)
	if r = r.Clone(ctx); r.URL.Host == c.host {
		for name, value := range c.headers {
			r.Header.Set(name, value)
		}
	}
	return http.DefaultTransport.RoundTrip(r)
}

func listTools(ctx context.Context, transport sdk.Transport) (names []string, err error) {
	client := sdk.NewClient(&sdk.Implementation{Name: "fleet", Version: "1"}, &sdk.ClientOptions{Capabilities: &sdk.ClientCapabilities{}})
	session, err := client.Connect(ctx, transport, nil)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	if offers := session.InitializeResult().Capabilities; offers == nil || offers.Tools == nil {
		return nil, nil
	}
	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			return nil, err
		}
		names = append(names, tool.Name)
	}
	return names, nil
}
