// Package githubtest is a GitHub for tests: the part of the REST API that fleet
// uses, for one repository, with its git remote, on loopback.
package githubtest

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// The repository, the one token that is accepted, and the user whose token it is.
const (
	Repo  = "acme/app"
	Token = "token-of-the-github-double"
	Self  = "owner"
)

// permission says what the users may do. Anyone else may only read.
func permission(login string) string {
	switch login {
	case Self:
		return "admin"
	case "reviewer", "maintainer":
		return "write"
	}
	return "read"
}

// A Server is the double. Its methods are safe for concurrent use.
type Server struct {
	*httptest.Server
	bare string

	mu       sync.Mutex
	threads  []*Thread // issues and pull requests, from number 1
	checks   []check
	ids      int
	requests []string
	effects  []string
	faults   []fault
	hooks    map[string]func()
	// limitedUntil is when the latest rate limit lifts.
	limitedUntil time.Time
	workflowRuns []object // newest first
}

// Start serves a bare repository, whose default branch is main.
func Start(bare string) *Server {
	s := &Server{bare: bare, hooks: map[string]func(){}}
	mux := http.NewServeMux()
	for pattern, handle := range s.routes() {
		method, path, _ := strings.Cut(pattern, " ")
		mux.HandleFunc(method+" /repos/"+Repo+path, func(w http.ResponseWriter, r *http.Request) { s.call(handle, w, r) })
	}
	mux.HandleFunc("POST /graphql", func(w http.ResponseWriter, r *http.Request) { s.call(s.graphQL, w, r) })
	mux.HandleFunc("/"+Repo+".git/", s.serveGit)
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { refuse(w, http.StatusNotFound, "Not Found") })
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.serve(mux, w, r) }))
	return s
}

// Remote returns the address to clone.
func (s *Server) Remote() string { return s.URL + "/" + Repo + ".git" }

// serve takes one request at a time, and holds its answer back until the hooks of its effects have run.
func (s *Server) serve(api http.Handler, w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	line := r.Method + " " + r.URL.RequestURI()
	s.requests = append(s.requests, line)
	answer := httptest.NewRecorder()
	switch _, password, _ := r.BasicAuth(); {
	case password != Token && r.Header.Get("Authorization") != "Bearer "+Token:
		answer.Header().Set("WWW-Authenticate", `Basic realm="GitHub"`)
		refuse(answer, http.StatusUnauthorized, "Bad credentials")
	case !s.inject(answer, line):
		api.ServeHTTP(answer, r)
	}
	maps.Copy(w.Header(), answer.Header())
	w.WriteHeader(answer.Code)
	_, _ = answer.Body.WriteTo(w) // the client may have been killed
}

// After calls hook once, when the next effect of this name is made and before its client hears of it.
func (s *Server) After(effect string, hook func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hooks[effect] = hook
}

func (s *Server) did(effect string) {
	s.effects = append(s.effects, effect)
	if hook := s.hooks[effect]; hook != nil {
		delete(s.hooks, effect)
		hook()
	}
}

type fault struct {
	kind, match string
}

// Fail refuses the next request whose method and path hold match. Kind is a
// status, or primary or secondary for a rate limit that lifts in a second or two.
func (s *Server) Fail(kind, match string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = append(s.faults, fault{kind, match})
}

func (s *Server) inject(w http.ResponseWriter, line string) bool {
	if time.Now().Before(s.limitedUntil) {
		s.did("too-soon")
	}
	i := slices.IndexFunc(s.faults, func(f fault) bool { return strings.Contains(line, f.match) })
	if i < 0 {
		return false
	}
	switch kind := s.faults[i].kind; kind {
	case "primary":
		s.limitedUntil = time.Unix(time.Now().Unix()+2, 0)
		w.Header().Set("X-Ratelimit-Remaining", "0")
		w.Header().Set("X-Ratelimit-Reset", fmt.Sprint(s.limitedUntil.Unix()))
		refuse(w, http.StatusForbidden, "API rate limit exceeded")
	case "secondary":
		s.limitedUntil = time.Now().Add(time.Second)
		w.Header().Set("Retry-After", "1")
		refuse(w, http.StatusForbidden, "You have exceeded a secondary rate limit")
	default:
		status, _ := strconv.Atoi(kind)
		refuse(w, status, http.StatusText(status))
	}
	s.faults = slices.Delete(s.faults, i, i+1)
	return true
}

// An object is JSON on the wire.
type object = map[string]any

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // it writes to memory
}

func refuse(w http.ResponseWriter, status int, message string) {
	reply(w, status, object{"message": message})
}
