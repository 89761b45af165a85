package codex

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/fleet/fleet/internal/provider"
	"github.com/fleet/fleet/internal/provider/acp/jsonrpc"
)

const login = "run `codex login`"

// An outcome is how one of the CLI's turns ended.
type outcome struct {
	ID, Status string
	Error      *fault
}

// A fault is the CLI's account of a failure.
type fault struct {
	Message, AdditionalDetails string
	// CodexErrorInfo is a name, or an object from a name to details.
	CodexErrorInfo json.RawMessage
}

func (f *fault) String() string { return strings.TrimSpace(f.Message + " " + f.AdditionalDetails) }

func (o outcome) err() error {
	if o.Status == "completed" {
		return nil
	}
	if o.Error == nil {
		return provider.Fault{Text: "its turn was " + o.Status}.Err("codex", login)
	}
	f := provider.Fault{Text: o.Error.String()}
	var name string
	var details map[string]struct{ HTTPStatusCode int }
	if json.Unmarshal(o.Error.CodexErrorInfo, &name) != nil {
		_ = json.Unmarshal(o.Error.CodexErrorInfo, &details)
	}
	for key, detail := range details {
		name, f.Status = key, detail.HTTPStatusCode
	}
	if f.Status == 0 {
		f.Class = class(name, f.Text)
	}
	return f.Err("codex", login)
}

func class(name, text string) provider.Class {
	switch name {
	case "unauthorized":
		return provider.Auth
	case "usageLimitExceeded", "apiKeySpendLimitExceeded", "projectSpendLimitExceeded", "organizationSpendLimitExceeded":
		return provider.Quota
	case "rateLimitExceeded":
		return provider.RateLimit
	case "serverOverloaded", "internalServerError", "flexUnavailable", "policyCapacityUnavailable",
		"httpConnectionFailed", "responseStreamConnectionFailed", "responseStreamDisconnected", "responseTooManyFailedAttempts":
		return provider.Transient
	}
	switch { // these have no name but "other"
	case strings.HasPrefix(text, "stream disconnected"), strings.HasPrefix(text, "request timed out"):
		return provider.Transient
	case strings.HasPrefix(text, "Missing environment variable"):
		return provider.Auth
	}
	return provider.Exit
}

// classed turns the CLI's refusal of a request, such as for a bad setting, into a provider.Error.
func classed(err error) error {
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok {
		return provider.Fault{Text: refusal.Error()}.Err("codex", login)
	}
	return err
}
