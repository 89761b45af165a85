package copilot

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	sdk "github.com/github/copilot-sdk/go"
	"github.com/github/copilot-sdk/go/rpc"

	"github.com/fleet/fleet/internal/permission"
	"github.com/fleet/fleet/internal/provider"
)

const (
	maxAnnounced = 256
	announceWait = 5 * time.Second // for a call that no message announces
)

// kindOf says what a built-in tool does. Which of them a model is given depends on the model.
func kindOf(tool string) permission.Kind {
	for kind, names := range builtins() {
		if slices.Contains(names, tool) {
			return kind
		}
	}
	return permission.Unknown
}

func builtins() map[permission.Kind][]string {
	return map[permission.Kind][]string{
		permission.Read:  {"view", "glob", "grep", "rg"},
		permission.Write: {"create", "edit", "apply_patch"},
		permission.Shell: {"bash", "read_bash", "stop_bash", "list_bash", "powershell", "read_powershell", "stop_powershell", "list_powershell"},
		permission.Spawn: {"task", "read_agent", "write_agent", "list_agents"},
	}
}

func offeredTools(req provider.Request) []string {
	all := builtins()
	tools := sdk.NewToolSet().AddBuiltIn(all[permission.Read]...)
	if req.Profile.CanWrite {
		tools.AddBuiltIn(all[permission.Write]...)
	}
	if req.Profile.CanShell {
		tools.AddBuiltIn(all[permission.Shell]...)
	}
	if req.Profile.CanMeta {
		tools.AddBuiltIn(all[permission.Spawn]...)
	}
	if len(req.Servers) > 0 {
		tools.AddMCP("*")
	}
	return tools.ToSlice()
}

// beforeTool sees every call, a subagent's too. The permission handler would see only some.
func (t *turn) beforeTool(call sdk.PreToolUseHookInput, _ sdk.HookInvocation) (*sdk.PreToolUseHookOutput, error) {
	if t.req.Audience != nil { // the SDK queues events, and a hook overtakes them
		select {
		case <-t.announced:
		case <-time.After(announceWait):
		}
	}
	refusal := decide(t.req, call.ToolName, call.ToolArgs)
	input, _ := json.Marshal(call.ToolArgs) // it was JSON a moment ago
	t.Decided(call.ToolName, string(input), refusal)
	if refusal != nil {
		return &sdk.PreToolUseHookOutput{PermissionDecision: "deny", PermissionDecisionReason: refusal.Error()}, nil
	}
	return &sdk.PreToolUseHookOutput{PermissionDecision: "allow"}, nil
}

// refuse is asked only about what beforeTool has not allowed.
func (t *turn) refuse(request sdk.PermissionRequest, _ sdk.PermissionInvocation) (rpc.PermissionDecision, error) {
	refusal := errors.New("nobody is here to approve this")
	t.Decided(string(request.Kind()), "request", refusal)
	return &rpc.PermissionDecisionReject{Feedback: new(refusal.Error())}, nil
}

func decide(req provider.Request, tool string, input any) error {
	fields, isObject := input.(map[string]any)
	field := func(name string) string { text, _ := fields[name].(string); return text }
	kind := kindOf(tool)
	switch {
	case tool == "apply_patch":
		patch, _ := input.(string) // some models send it bare
		return decideAll(patchedPaths(cmp.Or(patch, field("input"))), func(path string) error { return req.Decide(kind, path) })
	case !isObject && (kind == permission.Read || kind == permission.Write):
		return errors.New("the input must be an object")
	case tool == "glob":
		return decideAll(searchedPaths(fields), func(dir string) error { return req.DecideGlob(dir, field("pattern")) })
	case tool == "grep", tool == "rg": // its glob only filters what is under the paths
		return decideAll(searchedPaths(fields), func(dir string) error { return req.Decide(kind, dir) })
	case kind == permission.Unknown && slices.ContainsFunc(req.Servers, func(s provider.MCPServer) bool { return strings.HasPrefix(tool, s.Name+"-") }):
		kind = permission.MCP
	}
	return req.Decide(kind, field("path"))
}

func decideAll(paths []string, decide func(path string) error) error {
	if len(paths) == 0 {
		return errors.New("the call names no file")
	}
	for _, path := range paths {
		if err := decide(path); err != nil {
			return err
		}
	}
	return nil
}

// searchedPaths returns the workspace, and what a search names: one path, a list, or a list in a string.
func searchedPaths(fields map[string]any) []string {
	paths := []string{""}
	for _, given := range []any{fields["paths"], fields["path"]} {
		list, _ := given.([]any)
		if text, ok := given.(string); ok && json.Unmarshal([]byte(text), &list) != nil {
			list = []any{text}
		}
		for _, item := range list {
			if path, ok := item.(string); ok {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// patchedPaths returns the files that a patch adds, updates, deletes or moves to.
func patchedPaths(patch string) (paths []string) {
	for line := range strings.Lines(patch) {
		header, path, found := strings.Cut(strings.TrimSpace(line), ":")
		if found && strings.HasPrefix(header, "***") {
			paths = append(paths, strings.TrimPrefix(path, " "))
		}
	}
	return paths
}
