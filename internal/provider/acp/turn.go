package acp

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/fleet/fleet/internal/provider"
	"github.com/fleet/fleet/internal/provider/acp/jsonrpc"
)

// A turn follows one process, and answers it.
type turn struct {
	agent
	req    provider.Request
	report *provider.Reporter
	conn   *jsonrpc.Conn

	session session
	options []option
	calls   map[string]*toolCall // those under way
	spend   provider.Spend

	prompting bool            // any other update is a replay of history
	stopping  bool            // the prompt has been cancelled
	breach    error           // what the agent did unasked, against its profile
	saying    strings.Builder // since the last tool call
	said      string          // the latest whole message
	whole     bool            // a usage_update has followed the latest text and tool call
}

// converse sends the prompt. The protocol cannot add to a prompt that is
// running, so steering is sent as another when that one ends.
func (t *turn) converse(ctx context.Context) error {
	var waiting []string
	system := t.req.SystemPrompt()
	if digest := fmt.Sprintf("%.8x", sha256.Sum256([]byte(system))); digest != t.session.System && system != "" {
		t.session.System = digest
		waiting = append(waiting, "<instructions>\n"+system+"\n</instructions>")
	}
	for waiting = append(waiting, t.req.Prompt); waiting != nil; {
		text := strings.Join(waiting, "\n\n")
		waiting = nil
		if err := t.prompt(ctx, text, func(steering string) { waiting = append(waiting, steering) }); err != nil {
			return err
		}
	}
	return nil
}

func (t *turn) prompt(ctx context.Context, text string, steered func(string)) error {
	if strings.IndexAny(strings.TrimSpace(text), "/$") == 0 { // it would be run as one of the agent's commands
		text = "Message:\n" + text
	}
	var response sdk.PromptResponse
	var failure error
	before := t.spend
	t.prompting, t.whole = true, false
	request := sdk.PromptRequest{SessionId: t.session.ID, Prompt: []sdk.ContentBlock{sdk.TextBlock(text)}}
	t.conn.Ask(sdk.AgentMethodSessionPrompt, request, &response, func(err error) { t.prompting, failure = false, err })
	err := t.conn.Wait(ctx, func() bool { return !t.prompting || t.breach != nil }, t.req.Steer, steered)
	if t.prompting {
		t.stopping = true
		t.conn.Notify(sdk.AgentMethodSessionCancel, sdk.CancelNotification{SessionId: t.session.ID})
		t.conn.Linger(func() bool { return !t.prompting })
	}
	t.logText()
	if response.Usage != nil {
		t.count(before, response.Usage)
	}
	switch err := cmp.Or(t.breach, err, failure); {
	case err != nil:
		return err
	case response.StopReason != sdk.StopReasonEndTurn:
		return provider.Fault{Text: fmt.Sprintf("it stopped short, with the reason %q", response.StopReason)}.Err(t.name, t.login)
	case t.meter != nil && !t.whole:
		return provider.Fault{Text: "the model's response was cut off", Class: provider.Transient}.Err(t.name, t.login)
	}
	return nil
}

// count sets the spend to what it was before a prompt, plus that prompt's.
func (t *turn) count(before provider.Spend, usage *sdk.Usage) {
	input, output := int(usage.InputTokens), int(usage.OutputTokens)
	if t.meter != nil && usage.ThoughtTokens != nil {
		output += int(*usage.ThoughtTokens)
	}
	if t.meter != nil || input < t.session.Input || output < t.session.Output { // the count began afresh
		t.session.Input, t.session.Output = 0, 0
	}
	t.spend.InputTokens = before.InputTokens + input - t.session.Input
	t.spend.OutputTokens = before.OutputTokens + output - t.session.Output
	t.session.Input, t.session.Output = input, output
	t.report.Spent(t.spend)
}

func (t *turn) handle(method string, params json.RawMessage) (any, *jsonrpc.Error) {
	switch method {
	case sdk.ClientMethodSessionRequestPermission:
		var request sdk.RequestPermissionRequest
		if json.Unmarshal(params, &request) != nil || t.stopping {
			return sdk.RequestPermissionResponse{Outcome: sdk.NewRequestPermissionOutcomeCancelled()}, nil
		}
		return sdk.RequestPermissionResponse{Outcome: t.approve(request)}, nil
	case sdk.ClientMethodSessionUpdate:
		var n sdk.SessionNotification
		if t.prompting && json.Unmarshal(params, &n) == nil {
			t.update(n)
		}
	}
	return nil, jsonrpc.ErrUnsupported
}

func (t *turn) update(n sdk.SessionNotification) {
	switch u := n.Update; {
	case u.ToolCall != nil:
		t.logText()
		t.follow(announced(u.ToolCall))
	case u.ToolCallUpdate != nil:
		t.follow(updated(u.ToolCallUpdate))
	case n.SessionId != t.session.ID: // a subagent's words
	case u.AgentMessageChunk != nil && u.AgentMessageChunk.Content.Text != nil:
		t.saying.WriteString(u.AgentMessageChunk.Content.Text.Text)
		t.report.Saying(u.AgentMessageChunk.Content.Text.Text)
		t.whole = false
	case u.AgentThoughtChunk != nil && u.AgentThoughtChunk.Meta["retry"] != nil: // Gemini starts the message again
		t.saying.Reset()
	case u.UsageUpdate != nil && t.meter != nil:
		// One request's tokens, in and out. The prompt's result, if it comes, tells them apart.
		t.whole = true
		t.spend.InputTokens += int(u.UsageUpdate.Used)
		t.report.Spent(t.spend)
	}
}

// logText ends the message that is being said, if any.
func (t *turn) logText() {
	if t.saying.Len() > 0 {
		t.said = t.saying.String()
		t.saying.Reset()
		t.report.Logf("%s", t.said)
	}
}
