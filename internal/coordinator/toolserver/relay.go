package toolserver

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/fleet/fleet/internal/provider"
)

// markFor returns the word that begins an agent's calls. It is the agent's own,
// so that a file or a report which the agent quotes holds no call.
func markFor(agent string) string { return fmt.Sprintf("call-%.4x", sha256.Sum256([]byte(agent))) }

// Manual tells an agent that cannot use MCP how to call the tools in its replies.
func (g *Grant) Manual(ctx context.Context) (string, error) {
	client, err := g.connect(ctx)
	if err != nil {
		return "", err
	}
	defer client.Close()
	text := "# The tools of the MCP server \"" + Name + "\"\n\n" +
		"They are not among your built-in tools. To call one, put a line of the form `" + g.mark + " TOOL {JSON input}` in your reply, " +
		"with nothing else on it. A reply may have several. The results come as the next prompt, and a reply without such a line is your last.\n"
	for tool, err := range client.Tools(ctx, nil) {
		if err != nil {
			return "", err
		}
		schema, _ := json.Marshal(tool.InputSchema) // it came as JSON
		text += fmt.Sprintf("\n- %s: %s Its input: %s", tool.Name, tool.Description, schema)
	}
	return text, nil
}

// Calls parts the calls in a reply from the rest of it.
func (g *Grant) Calls(reply string) (said string, calls []provider.Entry) {
	var rest strings.Builder
	for line := range strings.Lines(reply) {
		call, marked := strings.CutPrefix(strings.Trim(line, "` \t\r\n"), g.mark+" ")
		if !marked {
			rest.WriteString(line)
			continue
		}
		tool, input, _ := strings.Cut(strings.TrimSpace(call), " ")
		if input == "" {
			input = "{}"
		}
		calls = append(calls, provider.Entry{Tool: tool, Text: input})
	}
	return strings.TrimSpace(rest.String()), calls
}

// Call returns a tool's result, or why there is none.
func (g *Grant) Call(ctx context.Context, call provider.Entry) string {
	if !json.Valid([]byte(call.Text)) {
		return "It failed: the input must be a JSON object, all on the line of the call."
	}
	client, err := g.connect(ctx)
	if err != nil {
		return "It failed: " + err.Error()
	}
	defer client.Close()
	result, err := client.CallTool(ctx, &mcp.CallToolParams{Name: call.Tool, Arguments: json.RawMessage(call.Text)})
	if err != nil {
		return "It failed: " + err.Error()
	}
	text := result.Content[0].(*mcp.TextContent).Text // as New and the SDK's refusals give it
	if result.IsError {
		return "It failed: " + text
	}
	return text
}

func (g *Grant) connect(ctx context.Context) (*mcp.ClientSession, error) {
	near, far := mcp.NewInMemoryTransports()
	if _, err := g.own.Connect(ctx, far, nil); err != nil {
		return nil, err
	}
	return mcp.NewClient(&mcp.Implementation{Name: Name, Version: "1"}, nil).Connect(ctx, near, nil)
}
