// Package modeltest stands in for the model behind a real agent CLI: a scripted
// Anthropic Messages server on loopback.
package modeltest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"sync"
	"testing"
)

// A Server answers each request with the next Reply of its script. Past the
// end of the script it answers 400, which agents do not retry.
type Server struct {
	URL  string
	http *httptest.Server

	mu       sync.Mutex
	script   []Reply
	requests []string
}

// Start serves a script until Close.
func Start(script ...Reply) *Server {
	s := &Server{script: slices.Clone(script)}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/messages", s.answer)
	s.http = httptest.NewServer(mux)
	s.URL = s.http.URL
	return s
}

// Close stops the server, hung replies included.
func (s *Server) Close() {
	s.http.CloseClientConnections()
	s.http.Close()
}

// Requests returns the JSON bodies received so far, in order.
func (s *Server) Requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Env is a whole environment in which Claude Code talks to this server alone.
// home should be a fresh folder. Only PATH comes from this process.
func (s *Server) Env(home string) []string {
	return []string{
		"PATH=" + os.Getenv("PATH"),
		"HOME=" + home,
		"TMPDIR=" + home,
		"ANTHROPIC_BASE_URL=" + s.URL,
		"ANTHROPIC_API_KEY=dummy",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"DISABLE_TELEMETRY=1",
		"DISABLE_ERROR_REPORTING=1",
		"DISABLE_AUTOUPDATER=1",
	}
}

// Claude returns the Claude Code binary that FLEET_TEST_CLAUDE names, or skips
// the test. It never looks in PATH, where the user's own agent is.
func Claude(t testing.TB) string {
	t.Helper()
	path := os.Getenv("FLEET_TEST_CLAUDE")
	if path == "" {
		t.Skip("set FLEET_TEST_CLAUDE to the path of a Claude Code binary to run this test")
	}
	return path
}

// next records a request, and returns its number and its reply.
func (s *Server) next(body string) (int, Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, body)
	if len(s.script) == 0 {
		return len(s.requests), Reply{Status: http.StatusBadRequest, Text: "the model's script has run out"}
	}
	reply := s.script[0]
	if !reply.Repeat {
		s.script = s.script[1:]
	}
	return len(s.requests), reply
}

func (s *Server) answer(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	var request struct{ Model string }
	if err != nil || json.Unmarshal(body, &request) != nil {
		refuse(w, Reply{Status: http.StatusBadRequest, Text: "the request is not JSON"})
		return
	}
	switch n, reply := s.next(string(body)); {
	case reply.Hang:
		<-r.Context().Done()
	case reply.Status != 0:
		refuse(w, reply)
	default:
		stream(w, n, request.Model, reply)
	}
}

func refuse(w http.ResponseWriter, reply Reply) {
	kind := "api_error"
	switch reply.Status {
	case http.StatusBadRequest:
		kind = "invalid_request_error"
	case http.StatusUnauthorized:
		kind = "authentication_error"
	case http.StatusTooManyRequests:
		kind = "rate_limit_error"
	}
	if reply.RetryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(reply.RetryAfter))
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(reply.Status)
	fmt.Fprintf(w, `{"type":"error","error":{"type":%q,"message":%s}}`, kind, encode(reply.Text))
}
