package claude

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/fleet/fleet/internal/proc"
	"github.com/fleet/fleet/internal/provider"
)

const maxToolSchema = 16 << 10 // it is passed as an argument

// command returns the process for a turn that goes on from the CLI's session resumeID, if any.
func (c cli) command(req provider.Request, resumeID string, schema []byte) (proc.Spec, error) {
	systemFile, err := provider.Store(req.StateDir, ".system.md", []byte(req.SystemPrompt()))
	if err != nil {
		return proc.Spec{}, err
	}
	argv := slices.Concat(c, []string{
		"-p", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json", "--include-partial-messages",
		// Without the "ask" rule, the CLI approves reads and many commands by itself.
		"--permission-prompt-tool", "stdio", "--permission-mode", "manual", "--settings", `{"permissions":{"ask":["*"]}}`,
		"--tools", strings.Join(offeredTools(req.Profile), ","),
		// A repository's settings could run hooks and servers, or send the key elsewhere.
		"--setting-sources", "", "--strict-mcp-config", "--disable-slash-commands",
		// With a snapshot, a resumed session would ignore this turn's system prompt.
		"--append-system-prompt-file", systemFile, "--system-prompt-snapshot", "off",
		// The folder and git's status would come before the role, and end the cached prefix there.
		"--exclude-dynamic-system-prompt-sections",
	})
	if resumeID != "" {
		argv = append(argv, "--resume="+resumeID, "--fork-session")
	}
	switch {
	case req.Model != "" && req.LongContext:
		argv = append(argv, "--model="+strings.TrimSuffix(req.Model, "[1m]")+"[1m]")
	case req.Model != "":
		argv = append(argv, "--model="+req.Model)
	case req.LongContext:
		fmt.Fprintln(req.Log, "claude can choose the long context only for a named model, so its default model keeps its usual one")
	}
	if req.MaxCostUSD > 0 {
		argv = append(argv, fmt.Sprint("--max-budget-usd=", req.MaxCostUSD))
	}
	if req.Effort != "" {
		argv = append(argv, "--effort="+req.Effort)
	}
	if schema != nil {
		argv = append(argv, "--json-schema="+string(schema))
	}
	env := []string{
		"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1",     // so that the first result is the last
		"CLAUDE_CODE_DISABLE_AUTO_MEMORY=1",          // which lives outside the workspace
		"CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR=1", // so that a relative path means what Decide takes it to mean
		// The CLI's default is 10, but the engine retries too, and backs off.
		"CLAUDE_CODE_MAX_RETRIES=" + cmp.Or(proc.Getenv(req.Env, "CLAUDE_CODE_MAX_RETRIES"), "2"),
	}
	return proc.Spec{Argv: argv, Env: env}, nil
}

// toolSchema returns schema as the input of the CLI's StructuredOutput tool. It
// is nil unless the top level is a plain object, as a tool's input must be; the
// model then answers in text, as the prompt asks.
func toolSchema(schema json.RawMessage) []byte {
	var top map[string]json.RawMessage
	if len(schema) > maxToolSchema || json.Unmarshal(schema, &top) != nil || string(top["type"]) != `"object"` ||
		top["anyOf"] != nil || top["oneOf"] != nil || top["allOf"] != nil {
		return nil
	}
	delete(top, "$schema") // the CLI refuses drafts that it does not know
	return encode(top)
}
