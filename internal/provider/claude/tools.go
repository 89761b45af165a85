package claude

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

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
	// A map, because a struct would also take "Path" for the "path" that the CLI uses.
	var fields map[string]any
	if err := json.Unmarshal(input, &fields); err != nil {
		return fmt.Errorf("unreadable input: %w", err)
	}
	field := func(name string) string { text, _ := fields[name].(string); return text }
	check := func(kind permission.Kind, path string) error {
		if rewritten(path) && (kind == permission.Write || !req.Profile.CanShell) {
			return fmt.Errorf("%q: give a plain path, with no leading ~ and no space around it", path)
		}
		return req.Profile.Decide(req.Dir, permission.Call{Kind: kind, Path: path})
	}
	switch tool {
	case "Read":
		return check(permission.Read, field("file_path"))
	case "Grep": // its glob only filters what is under path
		return check(permission.Read, field("path"))
	case "Glob":
		return cmp.Or(check(permission.Read, field("path")), check(permission.Read, globReach(field("path"), field("pattern"))))
	case "Edit", "Write":
		return check(permission.Write, field("file_path"))
	case "Bash":
		return check(permission.Shell, "")
	case "Agent":
		if field("isolation") != "" {
			return errors.New("a subagent must work in this workspace: leave out isolation")
		}
		return check(permission.Spawn, "")
	}
	return check(permission.Unknown, "")
}

// rewritten reports whether the CLI would trim or expand path, and so use
// another file than the one decided on.
func rewritten(path string) bool {
	return strings.HasPrefix(path, "~") || path != strings.TrimFunc(path, func(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' })
}

// globReach returns the highest folder that a pattern can search from dir: its
// literal start, and one up for each ".." after that.
func globReach(dir, pattern string) string {
	base, rest := doublestar.SplitPattern(pattern)
	if dir != "" && !filepath.IsAbs(base) && !rewritten(base) {
		base = dir + "/" + base
	}
	for part := range strings.SplitSeq(rest, "/") {
		if part == ".." {
			base += "/.."
		}
	}
	return base
}
