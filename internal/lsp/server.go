// Package lsp is a language server for fleet's definitions. It reads files, and runs nothing.
package lsp

import (
	"context"
	"errors"
	"io"
	"maps"
	"sync"

	"github.com/sourcegraph/jsonrpc2"
	"github.com/tliron/glsp"
	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/plan"
)

// A Project is the definitions that are seen from one folder.
type Project struct {
	Dir     string // what their relative paths start from
	Catalog *definitions.Catalog
	// Params gives what a workflow, or for nil any other definition, is compiled against.
	Params func(*definitions.Workflow) plan.Params
	// Check gives what fleet check says of the result of loading a definition.
	Check func(definitions.Definition, error) (definitions.Problems, error)
}

// Params says how a server finds definitions.
type Params struct {
	// Open reads the project that a folder is in, with unsaved texts in place of their files.
	Open func(dir string, unsaved map[string]string) (*Project, error)
	// Copies is the folder in which bundled definitions are put for an editor to open.
	Copies string
}

type server struct {
	Params
	handler  protocol.Handler
	changed  chan struct{} // holds a signal while the diagnostics are out of date
	watches  bool          // the editor can be asked to report changes on disk
	shutDown bool

	mu   sync.Mutex
	open documents
}

// ErrNoShutdown is an exit that the editor asked for without shutting down first.
var ErrNoShutdown = errors.New("the editor sent exit before shutdown")

// Serve answers one editor, until it leaves or ctx ends.
func Serve(ctx context.Context, stream io.ReadWriteCloser, p Params) error {
	s := &server{Params: p, changed: make(chan struct{}, 1), open: documents{}}
	s.handler = protocol.Handler{
		Initialize:                     s.initialize,
		Shutdown:                       func(*glsp.Context) error { s.shutDown = true; return nil },
		TextDocumentDidOpen:            s.didOpen,
		TextDocumentDidChange:          s.didChange,
		TextDocumentDidClose:           s.didClose,
		TextDocumentDidSave:            func(*glsp.Context, *protocol.DidSaveTextDocumentParams) error { return s.recheck() },
		WorkspaceDidChangeWatchedFiles: func(*glsp.Context, *protocol.DidChangeWatchedFilesParams) error { return s.recheck() },
		TextDocumentCompletion:         s.complete,
		TextDocumentHover:              s.hover,
		TextDocumentDefinition:         s.definition,
	}
	exited := make(chan error, 1)
	handle := func(ctx context.Context, conn *jsonrpc2.Conn, request *jsonrpc2.Request) (any, error) {
		if request.Method != protocol.MethodExit {
			return s.handle(ctx, conn, request)
		} else if !s.shutDown && len(exited) == 0 {
			exited <- ErrNoShutdown
		}
		return nil, conn.Close()
	}
	conn := jsonrpc2.NewConn(ctx, jsonrpc2.NewBufferedStream(stream, jsonrpc2.VSCodeObjectCodec{}), jsonrpc2.HandlerWithError(handle).SuppressErrClosed())
	for published := (findings{}); ; {
		select {
		case <-s.changed:
			published = s.publish(ctx, conn, published)
		case <-conn.DisconnectNotify():
			if len(exited) > 0 {
				return <-exited
			}
			return nil
		}
	}
}

// handle takes messages one at a time, so each sees the edits before it.
func (s *server) handle(ctx context.Context, conn *jsonrpc2.Conn, request *jsonrpc2.Request) (any, error) {
	if request.Method == protocol.MethodInitialized && s.watches {
		return nil, watchFiles(ctx, conn)
	}
	message := &glsp.Context{Method: request.Method}
	if request.Params != nil {
		message.Params = *request.Params
	}
	result, known, fits, err := s.handler.Handle(message)
	switch {
	case !known && !request.Notif:
		return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeMethodNotFound, Message: "fleet does not answer " + request.Method}
	case known && !fits:
		return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidParams, Message: err.Error()}
	}
	return result, err
}

func (s *server) initialize(_ *glsp.Context, p *protocol.InitializeParams) (any, error) {
	if w := p.Capabilities.Workspace; w != nil && w.DidChangeWatchedFiles != nil {
		s.watches = w.DidChangeWatchedFiles.DynamicRegistration != nil && *w.DidChangeWatchedFiles.DynamicRegistration
	}
	capabilities := s.handler.CreateServerCapabilities()
	capabilities.CompletionProvider.TriggerCharacters = []string{".", "[", "{"}
	return protocol.InitializeResult{Capabilities: capabilities, ServerInfo: &protocol.InitializeResultServerInfo{Name: "fleet"}}, nil
}

func watchFiles(ctx context.Context, conn *jsonrpc2.Conn) error {
	_, err := conn.DispatchCall(ctx, protocol.ServerClientRegisterCapability, protocol.RegistrationParams{Registrations: []protocol.Registration{{
		ID: "definitions", Method: protocol.MethodWorkspaceDidChangeWatchedFiles,
		RegisterOptions: protocol.DidChangeWatchedFilesRegistrationOptions{Watchers: []protocol.FileSystemWatcher{{GlobPattern: "**/*.md"}}},
	}}})
	return err
}

func (s *server) didOpen(_ *glsp.Context, p *protocol.DidOpenTextDocumentParams) error {
	if d := newDocument(p.TextDocument); d != nil {
		return s.edit(func() { s.open[d.uri] = d })
	}
	return nil
}

func (s *server) didChange(_ *glsp.Context, p *protocol.DidChangeTextDocumentParams) error {
	if d := s.documents()[p.TextDocument.URI]; d != nil {
		return s.edit(func() { s.open[d.uri] = d.changed(p.TextDocument.Version, p.ContentChanges) })
	}
	return nil
}

func (s *server) didClose(_ *glsp.Context, p *protocol.DidCloseTextDocumentParams) error {
	return s.edit(func() { delete(s.open, p.TextDocument.URI) })
}

func (s *server) edit(change func()) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	return s.recheck()
}

// recheck asks for new diagnostics. All that is asked for during one check is served by the next.
func (s *server) recheck() error {
	select {
	case s.changed <- struct{}{}:
	default:
	}
	return nil
}

func (s *server) documents() documents {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.open)
}
