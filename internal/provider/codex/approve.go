package codex

import (
	"cmp"
	"errors"
	"strings"

	"github.com/fleet/fleet/internal/permission"
)

// verdict logs a decision and spells it. The protocol has no place for a reason, so that goes as a note.
func (t *turn) verdict(e event, tool, input string, refusal error) string {
	delete(t.items, e.ItemID)
	t.report.Decided(tool, input, refusal)
	if refusal == nil {
		return "accept"
	}
	t.tell(e.ThreadID, "That call was refused: "+refusal.Error())
	return "decline"
}

func (t *turn) approveCommand(e event) object {
	return object{"decision": t.verdict(e, "exec_command", e.Command, t.req.Decide(permission.Shell, ""))}
}

// approveEdit allows a patch only if it may touch every file, a move's target included.
func (t *turn) approveEdit(e event) object {
	var paths []string
	for _, change := range t.items[e.ItemID].Changes {
		paths = append(paths, change.Path)
		if change.Kind.MovePath != "" {
			paths = append(paths, change.Kind.MovePath)
		}
	}
	var refusal error
	if paths == nil {
		refusal = errors.New("the patch names no file")
	}
	for _, path := range paths {
		refusal = cmp.Or(refusal, t.req.Decide(permission.Write, path))
	}
	return object{"decision": t.verdict(e, "apply_patch", strings.Join(paths, " "), refusal)}
}

// approveMCP refuses a server's own questions for the user, which come the same way as its tool calls.
func (t *turn) approveMCP(e event) object {
	kind := permission.Unknown
	if e.Meta.Kind == "mcp_tool_call" && t.servers[e.ServerName] != "" {
		kind = permission.MCP
	}
	return object{"action": t.verdict(e, e.ServerName+"/"+e.Meta.Tool, string(e.Meta.Input), t.req.Decide(kind, "")), "content": object{}}
}
