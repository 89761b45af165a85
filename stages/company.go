package stages

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/fleet/fleet/internal/provider"
)

// Company is what a session adds to the one agent of a run. None of it is journalled.
type Company struct {
	// Session is a conversation of an earlier run to go on from, and StateDir where its provider kept it.
	Session, StateDir string
	// Recap goes before the prompt of an agent that cannot go on from Session.
	Recap string
	// Tools, if not nil, are those of the session that the agent may use.
	Tools Tools
	// Briefing returns what to add to the system prompt, as an attempt begins.
	Briefing func() string
	Audience provider.Audience
}

// join has a conversation go on from the company's. There may be no company.
func (c *Company) join(talk *conversation) *conversation {
	if c == nil {
		return talk
	}
	opening := talk.opening
	talk.session = cmp.Or(talk.session, c.Session)
	talk.opening = func(remembers bool) string {
		if remembers {
			return opening(remembers)
		}
		return c.Recap + opening(remembers)
	}
	return talk
}

type accompanied struct {
	provider.Provider
	*Company
	briefing func() string // the same for each turn of an attempt
}

func (p accompanied) Turn(ctx context.Context, req provider.Request) (provider.Reply, error) {
	req.System = strings.TrimSpace(req.System + "\n\n" + p.briefing())
	req.StateDir, req.Audience = cmp.Or(p.StateDir, req.StateDir), p.Audience
	if p.Tools == nil {
		return p.Provider.Turn(ctx, req)
	}
	server := p.Tools.Server()
	if p.Traits(req.Env).MCP {
		req.Servers = slices.DeleteFunc(slices.Clone(req.Servers), func(s provider.MCPServer) bool { return s.Name == server.Name })
		req.Servers = append(req.Servers, server)
		return p.Provider.Turn(ctx, req)
	}
	manual, err := p.Tools.Manual(ctx)
	if err != nil {
		return provider.Reply{}, err
	}
	req.System += "\n\n" + manual
	req.Env = append(slices.Clip(req.Env), "FLEET_MCP_URL="+server.URL, "FLEET_MCP_TOKEN="+strings.TrimPrefix(server.Headers["Authorization"], "Bearer "))
	if p.Audience != nil {
		req.Audience = unhearing{p.Audience}
	}
	return p.Provider.Turn(ctx, req)
}
