// Package modeltest stands in for the model behind a real agent CLI: a scripted
// server on loopback, which speaks each wire protocol that a file here adds.
package modeltest

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// A protocol is one vendor's wire format.
type protocol struct {
	// stream writes the nth reply as server-sent events. model is the request body's, if it names one.
	stream func(w http.ResponseWriter, n int, model string, reply Reply)
	// refusal returns the JSON body of a reply that has a Status.
	refusal func(reply Reply) string
}

// protocols are keyed by http.ServeMux pattern. Each one's file adds it in init.
var protocols = map[string]protocol{}

// A Server answers each request with the next Reply of its script that is for it. Past the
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
	for pattern, p := range protocols {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { s.answer(p, w, r) })
	}
	s.http = httptest.NewServer(mux)
	s.URL = s.http.URL
	return s
}

// Close stops the server, hung replies included.
func (s *Server) Close() {
	s.http.CloseClientConnections()
	s.http.Close()
}

// KeepPort keeps a server's port from being given to another test's for a minute after it is
// closed, by leaving a connection in TIME_WAIT on its side.
func KeepPort(url string) {
	if conn, err := net.Dial("tcp", strings.TrimPrefix(url, "http://")); err == nil {
		defer conn.Close()
		fmt.Fprint(conn, "OPTIONS * HTTP/1.0\r\n\r\n") // which reaches no handler
		_, _ = io.Copy(io.Discard, conn)               // until the server hangs up
	}
}

// Sent checks that the latest request holds each text, or with a leading "!" does not.
func (s *Server) Sent(t testing.TB, texts ...string) {
	t.Helper()
	requests := s.Requests()
	for _, text := range texts {
		text, absent := strings.CutPrefix(text, "!")
		if strings.Contains(requests[len(requests)-1], text) == absent {
			t.Errorf("the last request holds %.80q: %v", text, absent)
		}
	}
}

// Requests returns the JSON bodies received so far, in order.
func (s *Server) Requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// next records a request, and returns its number and its reply.
func (s *Server) next(body string) (int, Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, body)
	i := slices.IndexFunc(s.script, func(r Reply) bool {
		text, absent := strings.CutPrefix(r.When, "!")
		return strings.Contains(body, text) != absent
	})
	if i < 0 {
		return len(s.requests), Reply{Status: http.StatusBadRequest, Text: "the model's script has run out"}
	}
	reply := s.script[i]
	if !reply.Repeat {
		s.script = slices.Delete(s.script, i, i+1)
	}
	return len(s.requests), reply
}

func (s *Server) answer(p protocol, w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	var request struct{ Model string }
	if err != nil || json.Unmarshal(body, &request) != nil {
		p.refuse(w, Reply{Status: http.StatusBadRequest, Text: "the request is not JSON"})
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	switch n, reply := s.next(string(body)); {
	case reply.Hang:
		<-r.Context().Done()
	case reply.Status != 0:
		p.refuse(w, reply)
	case reply.Cut:
		whole := httptest.NewRecorder()
		p.stream(whole, n, request.Model, reply)
		_, _ = w.Write(whole.Body.Next(whole.Body.Len() / 2))
	default:
		p.stream(w, n, request.Model, reply)
	}
}

func (p protocol) refuse(w http.ResponseWriter, reply Reply) {
	if reply.RetryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(reply.RetryAfter))
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(reply.Status)
	fmt.Fprint(w, p.refusal(reply))
}

func encode(v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		panic(fmt.Sprintf("the model's script is not JSON: %v", err))
	}
	return string(data)
}
