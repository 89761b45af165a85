package claude

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/fleet/fleet/internal/provider"
)

// A result is the event that ends a turn.
type result struct {
	subtype    string
	IsError    bool `json:"is_error"`
	Status     int  `json:"api_error_status"`
	Errors     []string
	Result     string
	Structured json.RawMessage `json:"structured_output"`
	SessionID  string          `json:"session_id"`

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
	return failure(classify(t.apiError, r.Status), cmp.Or(r.Result, strings.Join(r.Errors, "; "), r.subtype), exitCode)
}

func classify(apiError string, status int) provider.Class {
	switch {
	case status == http.StatusUnauthorized, apiError == "authentication_failed", apiError == "oauth_org_not_allowed", apiError == "cloud_credential_error":
		return provider.Auth
	case status == http.StatusTooManyRequests, apiError == "rate_limit", apiError == "billing_error":
		return provider.Quota
	}
	return provider.Exit
}

func failure(class provider.Class, cause string, exitCode int) error {
	format := "claude failed: %s"
	switch class {
	case provider.Auth:
		format = "claude is not logged in: run `claude auth login`, or set ANTHROPIC_API_KEY. It reported: %s"
	case provider.Quota:
		format = "claude has reached a usage limit: %s"
	}
	return &provider.Error{Class: class, Message: fmt.Sprintf(format, cause), ExitCode: exitCode}
}
