package claude

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/fleet/fleet/internal/provider"
)

const login = "run `claude auth login`, or set ANTHROPIC_API_KEY"

// A result is the event that ends a turn.
type result struct {
	subtype    string
	IsError    bool `json:"is_error"`
	Status     int  `json:"api_error_status"`
	Errors     []string
	Result     string
	Structured json.RawMessage `json:"structured_output"`
	SessionID  string          `json:"session_id"`
	Answers    []string        `json:"user_message_uuids"` // the messages that it took in

	// These count the whole conversation, earlier turns included.
	CostUSD    float64 `json:"total_cost_usd"`
	ModelUsage map[string]struct {
		InputTokens, CacheReadInputTokens, CacheCreationInputTokens, OutputTokens int
	}
}

func (r *result) failed() bool { return r.IsError || r.subtype != "success" }

func (r *result) missedSchema() bool { return r.subtype == "error_max_structured_output_retries" }

func (t *turn) failure(exitCode int) error {
	r := t.result
	f := provider.Fault{Text: cmp.Or(r.Result, strings.Join(r.Errors, "; "), r.subtype), Status: r.Status, Class: classOf(t.apiError), RetryAt: t.resetsAt}
	switch {
	case r.subtype == "error_max_budget_usd":
		f.Class = provider.Budget
	case t.apiError == "unknown" && r.Status < http.StatusBadRequest: // no answer, or half of one
		f.Class = provider.Transient
	}
	err := f.Err("claude", login)
	err.ExitCode = exitCode
	return err
}

// classOf returns the class of one of the CLI's kinds of API failure, or 0.
func classOf(apiError string) provider.Class {
	switch apiError {
	case "authentication_failed", "oauth_org_not_allowed", "cloud_credential_error", "verification_required":
		return provider.Auth
	case "billing_error":
		return provider.Quota
	case "rate_limit":
		return provider.RateLimit
	case "overloaded", "server_error":
		return provider.Transient
	}
	return 0
}

// noteRetry cuts short the retries that cannot help. One is allowed for a refused
// login, in which the CLI may renew its token.
func (t *turn) noteRetry(e *event) {
	delay := time.Duration(e.DelayMillis) * time.Millisecond
	f := provider.Fault{
		Text:   fmt.Sprintf("%s (HTTP %d); try again in %s", e.Error, e.ErrorStatus, delay.Round(time.Second)),
		Status: e.ErrorStatus, Class: classOf(e.Error), RetryAt: time.Now().Add(delay),
	}
	if e.UsageLimit.ResetsAt > 0 {
		f.RetryAt = time.Unix(e.UsageLimit.ResetsAt, 0)
	}
	t.Logf("%s", f.Text)
	if err := f.Err("claude", login); err.Class == provider.Quota || err.Class == provider.Auth && e.Attempt > 1 {
		t.stoppedFor = err
		t.interrupt()
	}
}
