package claude

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/fleet/fleet/internal/proc"
	"github.com/fleet/fleet/internal/provider"
)

const (
	maxInstructions = 1 << 20
	maxToolSchema   = 16 << 10 // it is passed as an argument
)

// command returns the process for a turn that goes on from the CLI's session resumeID, if any.
func (c cli) command(req provider.Request, resumeID string, schema []byte) (proc.Spec, error) {
	instructions, err := projectInstructions(req.Dir)
	if err != nil {
		return proc.Spec{}, err
	}
	systemFile, err := provider.Store(req.StateDir, ".system.md", []byte(req.System+instructions))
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
	})
	if resumeID != "" {
		argv = append(argv, "--resume="+resumeID, "--fork-session")
	}
	if req.Model != "" {
		argv = append(argv, "--model="+req.Model)
	}
	if req.Effort != "" {
		// The CLI would only warn, and use its default.
		if efforts := []string{"low", "medium", "high", "xhigh", "max"}; !slices.Contains(efforts, req.Effort) {
			return proc.Spec{}, fmt.Errorf("claude has no effort %q: use one of %s", req.Effort, strings.Join(efforts, ", "))
		}
		argv = append(argv, "--effort="+req.Effort)
	}
	if schema != nil {
		argv = append(argv, "--json-schema="+string(schema))
	}
	env := slices.Concat(req.Env, []string{
		"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1",     // so that the first result is the last
		"CLAUDE_CODE_DISABLE_AUTO_MEMORY=1",          // which lives outside the workspace
		"CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR=1", // so that a relative path means what Decide takes it to mean
	})
	return proc.Spec{Argv: argv, Dir: req.Dir, Env: env}, nil
}

// projectInstructions returns the workspace's notes for agents, which the CLI
// does not load once the repository's settings are shut out.
func projectInstructions(workspace string) (string, error) {
	root, err := os.OpenRoot(workspace) // follows no link that leads out
	if err != nil {
		return "", err
	}
	defer root.Close()
	for _, name := range []string{"AGENTS.md", "CLAUDE.md"} {
		info, err := root.Stat(name)
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		if info.Size() > maxInstructions {
			return "", fmt.Errorf("%s is over the limit of %d MiB", name, maxInstructions>>20)
		}
		text, err := root.ReadFile(name)
		return fmt.Sprintf("\n\n# This project's %s\n\n%s", name, text), err
	}
	return "", nil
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
