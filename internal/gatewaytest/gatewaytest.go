// Package gatewaytest stands in for an OpenClaw gateway, on loopback.
package gatewaytest

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"

	"github.com/fleet/fleet/internal/modeltest"
)

// Version is what the gateway says at /version.
const Version = "2026.3.1"

// A Chat is one message that the gateway was sent.
type Chat struct {
	Session string `json:"session"`
	Message string `json:"message"`
}

// Params describe a gateway.
type Params struct {
	// Token, if set, is wanted for everything but /health.
	Token string
	// Script holds replies, each used once unless it repeats. A message that
	// none is for is answered with "heard: " and itself. Hang sends its Text first.
	Script []modeltest.Reply
	// Heard, if set, is given all the chats so far before each is answered.
	Heard func([]Chat)
}

// A Server serves GET /health, /version and /v1/models, and POST /v1/chat/completions.
type Server struct {
	URL  string
	Port int

	params Params
	http   *httptest.Server
	mu     sync.Mutex
	chats  []Chat
}

// Start serves a gateway until Close.
func Start(p Params) *Server {
	p.Script = slices.Clone(p.Script)
	s := &Server{params: p}
	fixed := func(body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, body)
		}
	}
	mux := http.NewServeMux()
	mux.Handle("GET /health", fixed(`{"ok":true,"status":"live"}`))
	mux.Handle("GET /version", s.guard(fixed(`{"version":"`+Version+`"}`)))
	mux.Handle("GET /v1/models", s.guard(fixed(`{"object":"list","data":[{"id":"openclaw","object":"model"}]}`)))
	mux.Handle("POST /v1/chat/completions", s.guard(s.chat))
	s.http = httptest.NewServer(mux)
	s.URL, s.Port = s.http.URL, s.http.Listener.Addr().(*net.TCPAddr).Port
	return s
}

// Close stops the server, hung replies included.
func (s *Server) Close() {
	s.http.CloseClientConnections()
	s.http.Close()
}

// Chats returns the messages received so far, in order.
func (s *Server) Chats() []Chat {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.chats)
}

func (s *Server) guard(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if s.params.Token != "" && r.Header.Get("Authorization") != "Bearer "+s.params.Token {
			refuse(w, http.StatusUnauthorized, "Unauthorized")
		} else {
			next(w, r)
		}
	}
}

func refuse(w http.ResponseWriter, status int, message string) {
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"error":{"message":%s}}`, quote(message))
}

func quote(text string) []byte {
	quoted, _ := json.Marshal(text) // a string always can be
	return quoted
}

func (s *Server) next(chat Chat) modeltest.Reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.chats = append(s.chats, chat); s.params.Heard != nil {
		s.params.Heard(s.chats)
	}
	for i, reply := range s.params.Script {
		if text, absent := strings.CutPrefix(reply.When, "!"); strings.Contains(chat.Message, text) != absent {
			if !reply.Repeat {
				s.params.Script = slices.Delete(s.params.Script, i, i+1)
			}
			return reply
		}
	}
	return modeltest.Say("heard: " + chat.Message)
}

func (s *Server) chat(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Model    string
		Stream   bool
		Messages []struct{ Content string }
	}
	if json.NewDecoder(r.Body).Decode(&request) != nil || request.Model != "openclaw" || !request.Stream || len(request.Messages) == 0 {
		refuse(w, http.StatusBadRequest, "this is no streamed chat with the model openclaw")
		return
	}
	reply := s.next(Chat{r.Header.Get("x-openclaw-session-key"), request.Messages[len(request.Messages)-1].Content})
	if reply.Status != 0 {
		refuse(w, reply.Status, reply.Text)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for word := range strings.SplitAfterSeq(reply.Text, " ") {
		fmt.Fprintf(w, "data: {\"choices\":[{\"delta\":{\"content\":%s}}]}\n\n", quote(word))
		w.(http.Flusher).Flush()
	}
	if reply.Hang {
		<-r.Context().Done()
	} else if !reply.Cut {
		fmt.Fprint(w, "data: {\"choices\":[{\"delta\":{},\"finish_reason\":\"stop\"}]}\n\ndata: [DONE]\n\n")
	}
}
