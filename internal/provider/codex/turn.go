package codex

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/fleet/fleet/internal/provider"
	"github.com/fleet/fleet/internal/provider/acp/jsonrpc"
)

// A turn follows one process, and answers it.
type turn struct {
	ctx    context.Context
	req    provider.Request
	report *provider.Reporter
	conn   *jsonrpc.Conn

	thread     string
	servers    map[string]string // the request's names, by the CLI's
	threads    map[string]*meter // subagents' too
	items      map[string]item   // the commands and edits that have yet to be asked about
	unanswered int               // messages that the CLI has yet to take
	refused    error             // why it would not take one
	current    string            // the CLI's turn that took the latest
	ended      map[string]outcome
	text       string
}

// An event is the parameters of a notification or request. Which are set depends on its method.
type event struct {
	ThreadID, ItemID string
	Item             item
	Turn             outcome
	TokenUsage       struct{ Total, Last tokens }
	Error            json.RawMessage // a fault, or a server's text
	WillRetry        bool
	Delta            string
	Name, Status     string // of a server

	Command, ServerName, Tool string
	Arguments                 json.RawMessage
	Meta                      struct {
		Kind  string          `json:"codex_approval_kind"`
		Tool  string          `json:"tool_name"`
		Input json.RawMessage `json:"tool_params"`
	} `json:"_meta"`
}

// An item is a message or a tool call.
type item struct {
	Type, ID, Text, Command, Tool, Prompt, Kind, AgentPath, AggregatedOutput string
	Changes                                                                  []struct {
		Path string
		Kind struct {
			MovePath string `json:"move_path"`
		}
	}
	Result, Error json.RawMessage
}

// converse sends the prompt and any steering, and waits until all is answered.
func (t *turn) converse() error {
	done := func() bool { return t.refused != nil || t.unanswered == 0 && t.ended[t.current].ID != "" }
	t.say(t.req.Prompt)
	err := t.conn.Wait(t.ctx, done, t.req.Steer, t.say)
	if t.ctx.Err() != nil && t.current != "" { // for the CLI to report its spend
		t.conn.Ask("turn/interrupt", object{"threadId": t.thread, "turnId": t.current}, nil, func(error) {})
		t.conn.Linger(done)
	}
	return cmp.Or(err, t.refused, t.ended[t.current].err())
}

// say joins the CLI's turn if one is running, and otherwise starts one.
func (t *turn) say(text string) {
	params := object{"threadId": t.thread, "input": []object{{"type": "text", "text": text}}, "sandboxPolicy": sandbox(t.req)}
	if t.req.Effort != "" {
		params["effort"] = t.req.Effort
	}
	if t.req.Schema != nil {
		params["outputSchema"] = t.req.Schema
	}
	var started struct{ Turn struct{ ID string } }
	t.unanswered++
	t.conn.Ask("turn/start", params, &started, func(err error) {
		t.unanswered--
		switch {
		case err == nil:
			t.current = started.Turn.ID
		case t.current == "":
			t.refused = err
		default:
			t.report.Logf("codex did not take the message: %v", err)
		}
	})
}

func (t *turn) handle(method string, params json.RawMessage) (any, *jsonrpc.Error) {
	var e event
	_ = json.Unmarshal(params, &e) // other methods use the same names for other types
	switch method {
	case "item/commandExecution/requestApproval":
		return t.approveCommand(e), nil
	case "item/fileChange/requestApproval":
		return t.approveEdit(e), nil
	case "mcpServer/elicitation/request":
		return t.approveMCP(e), nil
	case "item/tool/call":
		return t.read(e), nil
	case "item/started":
		t.started(e.Item)
	case "item/agentMessage/delta":
		if e.ThreadID == t.thread {
			t.report.Saying(e.Delta)
		}
	case "item/completed":
		t.completed(e)
	case "thread/tokenUsage/updated":
		t.count(e.ThreadID, e.TokenUsage.Total, e.TokenUsage.Last)
	case "turn/completed":
		t.ended[e.Turn.ID] = e.Turn
	case "error":
		if f := new(fault); e.WillRetry && json.Unmarshal(e.Error, f) == nil {
			t.report.Logf("%s", f)
		}
	case "mcpServer/startupStatus/updated":
		if name, why := t.servers[e.Name], ""; name != "" && e.Status == "failed" && json.Unmarshal(e.Error, &why) == nil {
			delete(t.servers, e.Name)
			t.report.ServerFailed(name, provider.Clip(why))
		}
	}
	return nil, jsonrpc.ErrUnsupported
}

func (t *turn) started(it item) {
	switch it.Type {
	case "collabAgentToolCall", "subAgentActivity": // never asked; offered only to a profile that may
		t.report.Unasked("subagent "+it.Tool+it.Kind, it.Prompt+it.AgentPath)
	case "commandExecution", "fileChange":
		t.items[it.ID] = it
		fallthrough
	case "mcpToolCall", "dynamicToolCall":
		t.report.Running(it.ID, true)
	}
}

func (t *turn) completed(e event) {
	if _, unasked := t.items[e.Item.ID]; unasked { // allowed by one of the user's own rules
		t.report.Unasked(e.Item.Type, e.Item.Command)
	}
	delete(t.items, e.Item.ID)
	t.report.Running(e.Item.ID, false)
	switch it := e.Item; it.Type {
	case "agentMessage":
		t.report.Logf("%s", it.Text)
		if e.ThreadID == t.thread {
			t.text = it.Text
		}
	case "commandExecution":
		t.report.Returned(it.AggregatedOutput)
	case "mcpToolCall":
		if string(it.Result) == "null" {
			it.Result = it.Error
		}
		t.report.Returned(string(it.Result))
	}
}
