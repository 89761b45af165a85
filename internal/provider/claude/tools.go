package claude

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/fleet/fleet/internal/permission"
	"github.com/fleet/fleet/internal/provider"
)

// structuredOutput is the tool that --json-schema adds. It only carries the reply.
const structuredOutput = "StructuredOutput"

func offeredTools(p permission.Profile) []string {
	tools := []string{"Read", "Glob", "Grep"}
	if p.CanWrite {
		tools = append(tools, "Edit", "Write")
	}
	if p.CanShell {
		tools = append(tools, "Bash")
	}
	if p.CanMeta {
		tools = append(tools, "Agent")
	}
	return tools
}

// decide puts a tool call to the request's profile.
func decide(req provider.Request, tool string, input json.RawMessage) error {
	if tool == structuredOutput {
		return nil
	}
	if strings.HasPrefix(tool, "mcp__") && len(req.Servers) > 0 { // the CLI has no servers but these
		return req.Decide(permission.MCP, "")
	}
	// A map, because a struct would also take "Path" for the "path" that the CLI uses.
	var fields map[string]any
	if err := json.Unmarshal(input, &fields); err != nil {
		return fmt.Errorf("unreadable input: %w", err)
	}
	field := func(name string) string { text, _ := fields[name].(string); return text }
	switch tool {
	case "Read":
		return req.Decide(permission.Read, field("file_path"))
	case "Grep": // its glob only filters what is under path
		return req.Decide(permission.Read, field("path"))
	case "Glob":
		return req.DecideGlob(field("path"), field("pattern"))
	case "Edit", "Write":
		return req.Decide(permission.Write, field("file_path"))
	case "Bash":
		return req.Decide(permission.Shell, "")
	case "Agent":
		if field("isolation") != "" {
			return errors.New("a subagent must work in this workspace: leave out isolation")
		}
		return req.Decide(permission.Spawn, "")
	}
	return req.Decide(permission.Unknown, "")
}
