package claude

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/fleet/fleet/internal/provider"
)

// maxLogged bounds what the transcript shows of one tool input or result.
const maxLogged = 2000

// A turn follows the CLI's output, which is written to it, and answers it.
type turn struct {
	req   provider.Request
	toCLI io.WriteCloser
	kill  func()

	line       []byte  // so far
	result     *result // nil until it has arrived whole
	lastJSON   string  // the model's latest try at an object, in text or by the tool
	apiError   string  // the kind of API failure that the latest message reports
	stoppedFor error   // why the CLI's retries were cut short
}

func (t *turn) Write(p []byte) (int, error) {
	_, _ = t.req.Log.Write(nil) // a sign of life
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
		t.log("%s", clip(string(line)))
		return
	}
	switch {
	case e.Type == "control_request":
		t.answer(&e)
	case e.Type == "assistant" || e.Type == "user":
		t.noteMessage(&e)
	case e.Type == "system" && e.Subtype == "api_retry":
		t.noteRetry(&e)
	case e.Type == "result":
		t.result = &e.result
		t.result.subtype = e.Subtype
		t.toCLI.Close()
		time.AfterFunc(exitGrace, t.kill)
	}
}

func (t *turn) answer(e *event) {
	if e.Request.Subtype != "can_use_tool" {
		t.send(unsupported(e))
		return
	}
	refusal := decide(t.req, e.Request.Tool, e.Request.Input)
	decision := "allowed"
	if refusal != nil {
		decision = "denied: " + refusal.Error()
	}
	t.log("> %s %s: %s", e.Request.Tool, clip(string(e.Request.Input)), decision)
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
			t.log("%s", b.Text)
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
			t.log("< %s", clip(text))
		}
	}
}

// noteRetry cuts short the retries that cannot help. One is allowed for a refused
// login, in which the CLI may renew its token.
func (t *turn) noteRetry(e *event) {
	delay := time.Duration(e.DelayMillis) * time.Millisecond
	cause := fmt.Sprintf("%s (HTTP %d)", e.Error, e.ErrorStatus)
	t.log("%s; retry %d in %s", cause, e.Attempt, delay)
	switch class := classify(e.Error, e.ErrorStatus); {
	case class == provider.Auth && e.Attempt > 1:
		t.stoppedFor = failure(class, cause, 0)
	case class == provider.Quota && delay > time.Minute:
		t.stoppedFor = failure(class, fmt.Sprintf("%s; try again in %s", cause, delay.Round(time.Second)), 0)
	default:
		return
	}
	t.interrupt()
}

// interrupt asks the CLI to stop and report, and ends it if it does not.
func (t *turn) interrupt() {
	t.send(control("interrupt"))
	time.AfterFunc(interruptGrace, t.kill)
}

// send does not wait, as the CLI may be waiting for its own output to be read.
// If the CLI has gone, the turn ends by other means.
func (t *turn) send(message []byte) {
	go func() { _, _ = t.toCLI.Write(message) }()
}

func (t *turn) log(format string, args ...any) { fmt.Fprintf(t.req.Log, format+"\n", args...) }

func clip(text string) string {
	if len(text) <= maxLogged {
		return text
	}
	return fmt.Sprintf("%s… (%d bytes)", strings.ToValidUTF8(text[:maxLogged], ""), len(text))
}
