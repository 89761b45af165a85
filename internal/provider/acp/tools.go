package acp

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/fleet/fleet/internal/permission"
	"github.com/fleet/fleet/internal/provider"
)

// A toolCall is all that the agent has said of a call so far.
type toolCall struct {
	name, title string
	kind        sdk.ToolKind
	paths       []string
	decided     bool
}

func announced(c *sdk.SessionUpdateToolCall) sdk.ToolCallUpdate {
	return sdk.ToolCallUpdate{
		ToolCallId: c.ToolCallId, Name: sdk.PatchFromPtr(c.Name), Title: sdk.PatchSet(c.Title), Kind: sdk.PatchSet(c.Kind),
		Status: sdk.PatchSet(c.Status), Locations: sdk.PatchSet(c.Locations), Content: sdk.PatchSet(c.Content),
	}
}

func updated(c *sdk.SessionToolCallUpdate) sdk.ToolCallUpdate {
	return sdk.ToolCallUpdate{ToolCallId: c.ToolCallId, Name: c.Name, Title: c.Title, Kind: c.Kind, Status: c.Status, Locations: c.Locations, Content: c.Content}
}

func value[T any](p sdk.Patch[T]) T {
	v, _ := p.Value()
	return v
}

// learn adds an update to what is known of its call.
func (t *turn) learn(u sdk.ToolCallUpdate) *toolCall {
	id := string(u.ToolCallId)
	c := cmp.Or(t.calls[id], new(toolCall))
	t.calls[id], t.whole = c, false
	c.name, c.title, c.kind = cmp.Or(value(u.Name), c.name), cmp.Or(value(u.Title), c.title), cmp.Or(value(u.Kind), c.kind)
	for _, location := range value(u.Locations) {
		c.paths = append(c.paths, location.Path)
	}
	for _, content := range value(u.Content) {
		if content.Diff != nil {
			c.paths = append(c.paths, content.Diff.Path)
		}
	}
	return c
}

// follow notes a call's progress. A write or command that was made unasked, and would have been refused, ends the turn.
func (t *turn) follow(u sdk.ToolCallUpdate) {
	c, status := t.learn(u), value(u.Status)
	over := status == sdk.ToolCallStatusCompleted || status == sdk.ToolCallStatusFailed
	t.report.Running(string(u.ToolCallId), !over)
	if !over {
		return
	}
	delete(t.calls, string(u.ToolCallId))
	if !c.decided {
		t.report.Unasked(c.label(), c.title)
		kind := t.kind(c)
		if refusal := t.decide(c); refusal != nil && status == sdk.ToolCallStatusCompleted && (kind == permission.Write || kind == permission.Shell) {
			t.breach = t.unusable("did not ask before %q, and %v: set it to ask before every tool call", provider.Clip(c.title), refusal)
		}
	}
	for _, content := range value(u.Content) {
		if content.Content != nil && content.Content.Content.Text != nil {
			t.report.Returned(content.Content.Content.Text.Text)
		}
	}
}

// approve picks an option by its kind, and never one that would stand for later calls.
func (t *turn) approve(request sdk.RequestPermissionRequest) sdk.RequestPermissionOutcome {
	offered := func(kind sdk.PermissionOptionKind) int {
		return slices.IndexFunc(request.Options, func(o sdk.PermissionOption) bool { return o.Kind == kind })
	}
	c := t.learn(request.ToolCall)
	c.paths = append(c.paths, inputPaths(value(request.ToolCall.RawInput))...)
	refusal, choice := t.decide(c), offered(sdk.PermissionOptionKindAllowOnce)
	if refusal == nil && choice < 0 {
		refusal = errors.New("it cannot be allowed just once")
	}
	if refusal != nil {
		choice = offered(sdk.PermissionOptionKindRejectOnce)
	}
	c.decided = true
	t.logText()
	t.report.Decided(c.label(), strings.TrimSpace(c.title+" "+string(value(request.ToolCall.RawInput))), refusal)
	t.report.Running(string(request.ToolCall.ToolCallId), refusal == nil)
	if choice < 0 {
		return sdk.NewRequestPermissionOutcomeCancelled()
	}
	return sdk.NewRequestPermissionOutcomeSelected(request.Options[choice].OptionId)
}

// inputPaths finds paths under their usual names, for agents that give no locations.
func inputPaths(input json.RawMessage) (paths []string) {
	var fields map[string]any
	_ = json.Unmarshal(input, &fields) // it need not be an object
	for _, name := range []string{"path", "file_path", "filePath", "fileName"} {
		if path, ok := fields[name].(string); ok {
			paths = append(paths, path)
		}
	}
	return paths
}

func (c *toolCall) label() string { return cmp.Or(c.name, string(c.kind), "tool") }

func (t *turn) decide(c *toolCall) (refusal error) {
	kind, paths := t.kind(c), c.paths
	if paths == nil {
		// A search with no place is of the workspace. Anything else that a profile confines must say where.
		if kind == permission.Write || c.kind == sdk.ToolKindRead && !t.req.Profile.CanShell {
			return errors.New("the call names no file")
		}
		paths = []string{""}
	}
	for _, path := range paths {
		refusal = cmp.Or(refusal, t.req.Decide(kind, path))
	}
	return refusal
}

func (t *turn) kind(c *toolCall) permission.Kind {
	switch c.kind {
	case sdk.ToolKindRead, sdk.ToolKindSearch:
		return permission.Read
	case sdk.ToolKindEdit, sdk.ToolKindDelete, sdk.ToolKindMove:
		return permission.Write
	case sdk.ToolKindExecute:
		return permission.Shell
	}
	// The protocol does not mark MCP tools. Agents name them mcp__SERVER__TOOL.
	if slices.ContainsFunc(t.req.Servers, func(s provider.MCPServer) bool {
		return strings.HasPrefix(cmp.Or(c.name, c.title), "mcp__"+s.Name+"__")
	}) {
		return permission.MCP
	}
	return permission.Unknown
}
