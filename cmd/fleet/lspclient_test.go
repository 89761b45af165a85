package main

import (
	"context"
	"encoding/json"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf16"

	"github.com/sourcegraph/jsonrpc2"
	protocol "github.com/tliron/glsp/protocol_3_16"
)

// An editor is a client of fleet lsp.
type editor struct {
	*site
	conn      *jsonrpc2.Conn
	published chan protocol.PublishDiagnosticsParams
	shown     map[string][]protocol.Diagnostic // by URI
	version   int32
	opened    map[string]bool
}

// editor starts a server, which must end cleanly when the test does.
func (s *site) editor() *editor {
	e := &editor{site: s, published: make(chan protocol.PublishDiagnosticsParams, 10000), shown: map[string][]protocol.Diagnostic{}, opened: map[string]bool{}}
	cmd := s.command(s.binary, "lsp")
	cmd.Stderr = os.Stderr
	in, err := cmd.StdinPipe()
	s.check(err)
	out, err := cmd.StdoutPipe()
	s.check(err)
	s.check(cmd.Start())
	stream := jsonrpc2.NewBufferedStream(struct {
		io.Reader
		io.WriteCloser
	}{out, in}, jsonrpc2.VSCodeObjectCodec{})
	e.conn = jsonrpc2.NewConn(context.Background(), stream, jsonrpc2.HandlerWithError(func(_ context.Context, _ *jsonrpc2.Conn, r *jsonrpc2.Request) (any, error) {
		var p protocol.PublishDiagnosticsParams
		err := json.Unmarshal(*r.Params, &p)
		e.published <- p
		return nil, err
	}))
	s.Cleanup(func() {
		s.check(e.conn.Call(context.Background(), "shutdown", nil, nil))
		s.check(e.conn.Notify(context.Background(), "exit", nil))
		<-e.conn.DisconnectNotify()
		s.check(cmd.Wait())
	})
	s.check(e.conn.Call(s.Context(), "initialize", protocol.InitializeParams{}, nil))
	e.notify("initialized", struct{}{})
	return e
}

func (e *editor) notify(method string, params any) {
	e.check(e.conn.Notify(e.Context(), method, params))
}

func (e *editor) id(name string) protocol.TextDocumentIdentifier {
	return protocol.TextDocumentIdentifier{URI: (&url.URL{Scheme: "file", Path: filepath.Join(e.dir, name)}).String()}
}

// put gives a file an unsaved text.
func (e *editor) put(name, text string) {
	if e.opened[name] {
		e.change(name, protocol.TextDocumentContentChangeEventWhole{Text: text})
		return
	}
	e.version++
	e.opened[name] = true
	e.notify("textDocument/didOpen", protocol.DidOpenTextDocumentParams{TextDocument: protocol.TextDocumentItem{URI: e.id(name).URI, Version: e.version, Text: text}})
}

func (e *editor) change(name string, changes ...any) {
	e.version++
	e.notify("textDocument/didChange", protocol.DidChangeTextDocumentParams{
		TextDocument: protocol.VersionedTextDocumentIdentifier{TextDocumentIdentifier: e.id(name), Version: e.version}, ContentChanges: changes,
	})
}

// await takes diagnostics until a condition holds of the last that came.
func (e *editor) await(holds func(protocol.PublishDiagnosticsParams) bool) {
	for {
		select {
		case p := <-e.published:
			if e.shown[p.URI] = p.Diagnostics; holds(p) {
				return
			}
		case <-e.conn.DisconnectNotify():
			e.Fatal("the server has gone")
		}
	}
}

// settle waits for the diagnostics of the latest edit.
func (e *editor) settle() {
	e.await(func(p protocol.PublishDiagnosticsParams) bool {
		return p.Version != nil && int32(*p.Version) == e.version
	})
}

// ask puts a text in a file, and makes a request at the ¦ in it.
func (e *editor) ask(method, name, text string, result any) {
	before, after, _ := strings.Cut(text, "¦")
	e.put(name, before+after)
	e.askAt(method, name, endOf(before), result)
}

func (e *editor) askAt(method, name string, at protocol.Position, result any) {
	e.check(e.conn.Call(e.Context(), "textDocument/"+method, protocol.TextDocumentPositionParams{TextDocument: e.id(name), Position: at}, result))
}

func endOf(text string) protocol.Position {
	last := text[strings.LastIndexByte(text, '\n')+1:]
	return protocol.Position{Line: uint32(strings.Count(text, "\n")), Character: uint32(len(utf16.Encode([]rune(last))))}
}
