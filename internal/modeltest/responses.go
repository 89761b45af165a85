package modeltest

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"
)

func init() { protocols["POST /v1/responses"] = protocol{streamResponse, responseRefusal} }

// FreeText is the only key in the Input of a tool that takes text rather than JSON.
const FreeText = "(text)"

// CodexEnv is a BareEnv in which Codex talks to this server alone, and retries once. It writes settings under home.
func (s *Server) CodexEnv(home string) ([]string, error) {
	dir := filepath.Join(home, ".codex")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	return append(BareEnv(home), "SCRIPTED_KEY=dummy"), os.WriteFile(filepath.Join(dir, "config.toml"), fmt.Appendf(nil, `
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false

[model_providers.scripted]
name = "scripted"
base_url = "%s/v1"
env_key = "SCRIPTED_KEY"
request_max_retries = 0
stream_max_retries = 1
`, s.URL), 0o600)
}

// streamResponse speaks OpenAI's Responses API. A Tool may be NAMESPACE.NAME.
func streamResponse(w http.ResponseWriter, n int, _ string, reply Reply) {
	event := func(name, fields string, args ...any) {
		fmt.Fprintf(w, "event: response.%s\ndata: {\"type\":\"response.%[1]s\",%s}\n\n", name, fmt.Sprintf(fields, args...))
	}
	event("created", `"response":{"id":"resp_%d"}`, n)
	if reply.Text != "" {
		event("output_item.done", `"item":{"type":"message","id":"msg_%d","role":"assistant","content":[{"type":"output_text","text":%s}]}`, n, encode(reply.Text))
	}
	if reply.Tool != "" {
		tool := `"name":` + encode(reply.Tool)
		if namespace, name, ok := strings.Cut(reply.Tool, "."); ok {
			tool = fmt.Sprintf(`"namespace":%s,"name":%s`, encode(namespace), encode(name))
		}
		if text, ok := reply.Input[FreeText]; ok {
			event("output_item.done", `"item":{"type":"custom_tool_call","call_id":"call_%d",%s,"input":%s}`, n, tool, encode(text))
		} else {
			event("output_item.done", `"item":{"type":"function_call","call_id":"call_%d",%s,"arguments":%s}`, n, tool, encode(encode(reply.Input)))
		}
	}
	event("completed", `"response":{"id":"resp_%d","usage":{"input_tokens":%d,"input_tokens_details":{"cached_tokens":%d},"output_tokens":%d,"total_tokens":%d}}`,
		n, InputTokens, cacheReadTokens, OutputTokens, InputTokens+OutputTokens)
}

// responseRefusal words a long wait as the service does a subscription's usage limit.
func responseRefusal(reply Reply) string {
	if wait := time.Duration(reply.RetryAfter) * time.Second; wait > time.Minute {
		return fmt.Sprintf(`{"error":{"type":"usage_limit_reached","message":%s,"resets_at":%d}}`, encode(reply.Text), time.Now().Add(wait).Unix())
	}
	return fmt.Sprintf(`{"error":{"message":%s}}`, encode(reply.Text))
}
