package modeltest

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
)

func init() { protocols["POST /v1beta/models/{call}"] = protocol{streamContent, contentRefusal} }

// GeminiEnv is a BareEnv in which the Gemini CLI talks to this server alone, and
// does not retry. It writes settings under home.
func (s *Server) GeminiEnv(home string) ([]string, error) {
	dir := filepath.Join(home, ".gemini")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	// With no model named, the CLI would first ask one which to use.
	env := append(BareEnv(home), "GOOGLE_GEMINI_BASE_URL="+s.URL, "GEMINI_API_KEY=dummy", "GEMINI_MODEL=gemini-2.5-pro", "GEMINI_TELEMETRY_ENABLED=false")
	return env, os.WriteFile(filepath.Join(dir, "settings.json"), []byte(`{
		"general": {"enableAutoUpdate": false, "maxAttempts": 1},
		"privacy": {"usageStatisticsEnabled": false},
		"security": {"auth": {"selectedType": "gemini-api-key"}}
	}`), 0o600)
}

// streamContent speaks Gemini's streamGenerateContent.
func streamContent(w http.ResponseWriter, _ int, _ string, reply Reply) {
	part := func(format string, args ...any) {
		fmt.Fprintf(w, `data: {"candidates":[{"content":{"role":"model","parts":[%s]}}]}`+"\n\n", fmt.Sprintf(format, args...))
	}
	if reply.Text != "" {
		part(`{"text":%s}`, encode(reply.Text))
	}
	if reply.Tool != "" {
		part(`{"functionCall":{"name":%s,"args":%s}}`, encode(reply.Tool), encode(reply.Input))
	}
	fmt.Fprintf(w, `data: {"candidates":[{"finishReason":"STOP"}],`+
		`"usageMetadata":{"promptTokenCount":%d,"cachedContentTokenCount":%d,"candidatesTokenCount":%d,"totalTokenCount":%d}}`+"\n\n",
		InputTokens, cacheReadTokens, OutputTokens, InputTokens+OutputTokens)
}

func contentRefusal(reply Reply) string {
	details := ""
	if reply.RetryAfter > 0 {
		details = fmt.Sprintf(`{"@type":"type.googleapis.com/google.rpc.RetryInfo","retryDelay":"%ds"}`, reply.RetryAfter)
	}
	return fmt.Sprintf(`{"error":{"code":%d,"message":%s,"details":[%s]}}`, reply.Status, encode(reply.Text), details)
}
