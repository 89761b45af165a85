// Package toolserver serves MCP tools to agents, on loopback. Each agent has a
// token of its own, which decides the tools that it sees and ends with its work.
package toolserver

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/fleet/fleet/internal/provider"
)

// Name is the name of the server, as agents see it.
const Name = "fleet"

// A Tool adds itself to an agent's server.
type Tool func(*mcp.Server)

// New returns a tool whose input has the schema of In.
func New[In any](name, description string, call func(context.Context, In) (string, error)) Tool {
	return func(s *mcp.Server) {
		mcp.AddTool(s, &mcp.Tool{Name: name, Description: description}, func(ctx context.Context, _ *mcp.CallToolRequest, in In) (*mcp.CallToolResult, any, error) {
			text, err := call(ctx, in)
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil, err
		})
	}
}

// A Server listens from its first Grant until Close. The zero Server is ready for use.
type Server struct {
	mu     sync.Mutex
	http   *http.Server
	url    string
	grants sync.Map // from the hash of an Authorization header to its http.Handler
}

// A Grant is the tools of one agent.
type Grant struct {
	Revoke func() // ends its token

	own    *mcp.Server
	server provider.MCPServer
	mark   string
}

// Server says how the agent reaches its tools.
func (g *Grant) Server() provider.MCPServer { return g.server }

// Grant serves tools to one agent, whose name no other has, until they are revoked.
func (s *Server) Grant(agent string, tools []Tool) (*Grant, error) {
	url, err := s.listen()
	if err != nil {
		return nil, err
	}
	own := mcp.NewServer(&mcp.Implementation{Name: Name, Version: "1"}, nil)
	for _, add := range tools {
		add(own)
	}
	header := "Bearer " + rand.Text()
	key := sha256.Sum256([]byte(header))
	s.grants.Store(key, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return own }, &mcp.StreamableHTTPOptions{Stateless: true}))
	server := provider.MCPServer{Name: Name, Transport: "streamable-http", URL: url, Headers: map[string]string{"Authorization": header}}
	return &Grant{func() { s.grants.Delete(key) }, own, server, markFor(agent)}, nil
}

func (s *Server) listen() (url string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.http != nil {
		return s.url, nil
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	server := &http.Server{Handler: http.HandlerFunc(s.serve), ReadHeaderTimeout: time.Minute}
	s.http, s.url = server, "http://"+listener.Addr().String()+"/mcp"
	go func() { _ = server.Serve(listener) }() // it ends with Close
	return s.url, nil
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	handler, known := s.grants.Load(sha256.Sum256([]byte(r.Header.Get("Authorization"))))
	if !known {
		http.Error(w, "this token is not known", http.StatusForbidden)
		return
	}
	handler.(http.Handler).ServeHTTP(w, r)
}

// Close stops listening.
func (s *Server) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.http == nil {
		return nil
	}
	return s.http.Close()
}
