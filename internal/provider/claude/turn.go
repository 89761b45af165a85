package claude

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/fleet/fleet/internal/provider"
)

// A turn follows the CLI's output, which is written to it, and answers it.
type turn struct {
	*provider.Reporter
	req   provider.Request
	toCLI io.WriteCloser
	kill  func()

	line       []byte         // so far
	result     *result        // nil until one has arrived whole
	streamed   provider.Spend // so far
	lastJSON   string         // the model's latest try at an object, in text or by the tool
	apiError   string         // the kind of API failure that the latest message reports
	resetsAt   time.Time      // of a subscription's limit, once it is reached
	stoppedFor error          // why the CLI's retries were cut short

	stopSteering func()
	awaited      string // the id of the latest steering message, until a result takes it in; read once steering has stopped

	sending  sync.Mutex
	lastSent chan struct{} // closed once the latest message is written
}

func (t *turn) Write(p []byte) (int, error) {
	t.Alive()
	for piece := range bytes.Lines(p) {
		t.line = append(t.line, piece...)
		if piece[len(piece)-1] == '\n' {
			t.endLine()
		}
	}
	return len(p), nil
}

func (t *turn) endLine() {
	line := bytes.TrimSpace(t.line)
	t.line = nil
	if len(line) == 0 {
		return
	}
	// Other kinds of event use the same field names for other types.
	var e event
	if err := json.Unmarshal(line, &e); err != nil && !errors.As(err, new(*json.UnmarshalTypeError)) {
		t.Logf("%s", provider.Clip(string(line)))
		return
	}
	switch {
	case e.Type == "control_request":
		t.answer(&e)
	case e.Type == "assistant" || e.Type == "user":
		t.noteMessage(&e)
	case e.Type == "system" && e.Subtype == "api_retry":
		t.noteRetry(&e)
	case e.Type == "control_response" && e.Response.RequestID == setServers:
		t.noteServers(&e)
	case e.Type == "stream_event":
		if t.noteUsage(&e); e.Subagent == "" {
			t.Saying(e.Event.Delta.Text)
		}
	case e.Type == "rate_limit_event" && e.RateLimit.Status == "rejected" && e.RateLimit.ResetsAt > 0:
		t.resetsAt = time.Unix(e.RateLimit.ResetsAt, 0)
	case e.Type == "result":
		t.result = &e.result
		t.result.subtype = e.Subtype
		t.noteResult()
	}
}

func (t *turn) answer(e *event) {
	if e.Request.Subtype != "can_use_tool" {
		t.send(unsupported(e))
		return
	}
	refusal := decide(t.req, e.Request.Tool, e.Request.Input)
	t.Decided(e.Request.Tool, string(e.Request.Input), refusal)
	t.Running(e.Request.ToolUseID, refusal == nil)
	t.send(verdict(e, refusal))
}

func (t *turn) noteMessage(e *event) {
	own := e.Type == "assistant" && e.Subagent == ""
	if own {
		t.apiError = e.Error
	}
	for _, b := range e.Message.Content {
		switch b.Type {
		case "text":
			t.Logf("%s", b.Text)
			if own && strings.Contains(b.Text, "{") {
				t.lastJSON = b.Text
			}
		case "tool_use":
			if own && b.Name == structuredOutput {
				t.lastJSON = string(b.Input)
			}
		case "tool_result":
			var text string
			if json.Unmarshal(b.Content, &text) != nil { // a list of blocks
				text = string(b.Content)
			}
			t.Returned(text)
			t.Running(b.ToolUseID, false)
		}
	}
}

// noteUsage counts tokens as they stream, as the result may never come. Only the result has the cost.
func (t *turn) noteUsage(e *event) {
	in := e.Event.Message.Usage
	t.streamed.InputTokens += in.Fresh + in.CacheRead + in.CacheWrite
	t.streamed.OutputTokens += e.Event.Usage.Output
	if e.Event.Type == "message_delta" {
		t.Spent(t.streamed)
	}
}
