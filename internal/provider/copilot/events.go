package copilot

import (
	"strings"

	sdk "github.com/github/copilot-sdk/go"
	"github.com/github/copilot-sdk/go/rpc"

	"github.com/fleet/fleet/internal/provider"
)

const (
	login = "run `copilot login`, or set COPILOT_GITHUB_TOKEN"
	// maxFailures is how many requests may fail in a row. The CLI would try six, but the engine retries too.
	maxFailures = 3
)

func (t *turn) note(event sdk.SessionEvent) {
	t.Alive()
	t.mu.Lock()
	defer t.mu.Unlock()
	own := value(event.AgentID) == "" // not a subagent's
	switch e := event.Data.(type) {
	case *rpc.UserMessageData:
		t.notePrompted.Do(func() { close(t.prompted) })
	case *rpc.AssistantMessageDeltaData:
		if own {
			t.Saying(e.DeltaContent)
		}
	case *rpc.AssistantMessageData:
		if e.Content != "" {
			t.Logf("%s", e.Content)
		}
		if own && value(e.ChunkIndex) > 0 {
			t.text += e.Content
		} else if own {
			t.text, t.fault, t.failures = e.Content, nil, 0
		}
		for range min(len(e.ToolRequests), cap(t.announced)-len(t.announced)) {
			t.announced <- struct{}{}
		}
	case *rpc.AssistantUsageData:
		t.spent.InputTokens += int(value(e.InputTokens))
		t.spent.OutputTokens += int(value(e.OutputTokens))
		t.Spent(t.spent)
	case *rpc.ToolExecutionStartData:
		t.Running(e.ToolCallID, true)
	case *rpc.ToolExecutionCompleteData:
		t.Running(e.ToolCallID, false)
		t.Returned(value(e.Result).Content + value(e.Error).Message)
	case *rpc.SessionMCPServerStatusChangedData:
		switch e.Status {
		case rpc.MCPServerStatusFailed:
			t.ServerFailed(e.ServerName, value(e.Error))
		case rpc.MCPServerStatusNeedsAuth:
			t.ServerFailed(e.ServerName, "it needs a login")
		}
	case *rpc.ModelCallFailureData:
		if own {
			t.noteFailedRequest(e)
		}
	case *rpc.SessionErrorData:
		if own {
			t.noteError(e)
		}
	}
}

func (t *turn) noteFailedRequest(e *rpc.ModelCallFailureData) {
	t.fault = &provider.Fault{Text: value(e.ErrorMessage), Status: int(value(e.StatusCode))}
	if value(e.FailureKind) == rpc.ModelCallFailureKindTransport {
		t.fault.Class = provider.Transient
	}
	t.Logf("a request failed: %s", provider.Clip(t.fault.Text))
	if t.failures++; t.failures >= maxFailures {
		t.giveUp()
	}
}

func (t *turn) noteError(e *rpc.SessionErrorData) {
	class := map[string]provider.Class{"authentication": provider.Auth, "quota": provider.Quota, "rate_limit": provider.RateLimit}[e.ErrorType]
	if strings.Contains(e.Message, "No GitHub OAuth token") {
		class = provider.Auth // which the CLI calls a bad query
	}
	if class == 0 && t.fault != nil {
		class = t.fault.Class
	}
	t.fault = &provider.Fault{Text: e.Message, Status: int(value(e.StatusCode)), Class: class}
}

// value returns what p points to, or else zero.
func value[T any](p *T) (v T) {
	if p != nil {
		v = *p
	}
	return v
}
