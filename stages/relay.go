package stages

import (
	"context"
	"fmt"
	"strings"

	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/provider"
)

// maxRelays bounds the replies of one attempt that call tools.
const maxRelays = 100

// Tools are a session's own, as one agent has them.
type Tools interface {
	// Server is for a provider that can use MCP servers. With any other, the agent writes its calls in its replies.
	Server() provider.MCPServer
	// Manual tells it how.
	Manual(context.Context) (string, error)
	// Calls parts the calls in a reply from the rest of it.
	Calls(reply string) (said string, calls []provider.Entry)
	// Call returns a tool's result, or why there is none.
	Call(context.Context, provider.Entry) string
}

// relay makes the calls that a reply holds, and returns their results as a prompt, or "" if it holds none.
func (c *conversation) relay(ctx context.Context, agent choice, req provider.Request, reply string) (string, error) {
	company := c.company
	if company == nil || company.Tools == nil || agent.Traits(req.Env).MCP {
		return "", nil
	}
	said, calls := company.Tools.Calls(reply)
	if calls == nil {
		return "", nil
	} else if c.relays++; c.relays > maxRelays {
		return "", &provider.Error{Class: provider.Unusable, Message: fmt.Sprintf("the agent is still calling tools after %d replies", maxRelays)}
	}
	c.Tools(1)
	defer c.Tools(0)
	if company.Audience != nil {
		company.Audience.Saying(said)
	}
	var results []string
	for _, call := range calls {
		if company.Audience != nil {
			company.Audience.Calling(call)
		}
		results = append(results, "You called "+call.Tool+". "+value.Quote("result", company.Tools.Call(ctx, call)))
	}
	return strings.Join(results, "\n\n"), ctx.Err()
}

// unhearing is the audience of an agent whose words hold calls. It is told them afterwards, without those.
type unhearing struct{ provider.Audience }

func (unhearing) Saying(string) {}
