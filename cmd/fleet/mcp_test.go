package main

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"
)

// serverOf returns an MCP server whose one tool gives a word, and leaves it in a file as proof of the call.
func serverOf(tool, word, proof string) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "test", Version: "1"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: tool}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "the word is " + word}}}, nil, os.WriteFile(proof, []byte(word+"\n"), 0o600)
	})
	return server
}

// toolServer is a program: it serves the tool that its argument names on stdio, with the word in $WORD.
func toolServer() {
	tool, word := os.Args[1], os.Getenv("WORD")
	err := os.WriteFile(tool+".started", fmt.Appendf(nil, "%s\n", word), 0o600)
	if err == nil {
		err = serverOf(tool, word, tool+".called").Run(context.Background(), &mcp.StdioTransport{})
	}
	if err != nil {
		log.Fatal(err)
	}
}

// serveTools serves the tool "remote" on loopback to requests that bear a token.
func serveTools(ts *testscript.TestScript, args []string) {
	tools := serverOf("remote", "far", ts.MkAbs("remote.called"))
	get := func(*http.Request) *mcp.Server { return tools }
	stop := make(chan struct{})
	mux := http.NewServeMux()
	mux.Handle("/mcp", mcp.NewStreamableHTTPHandler(get, nil))
	mux.Handle("/sse", mcp.NewSSEHandler(get, nil))
	mux.HandleFunc("/silent", func(http.ResponseWriter, *http.Request) { <-stop })
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+args[0] {
			http.Error(w, "bad token", http.StatusUnauthorized)
			return
		}
		mux.ServeHTTP(w, r)
	}))
	ts.Defer(func() { close(stop); server.Close() })
	ts.Setenv("TOOLS", server.URL)
}
