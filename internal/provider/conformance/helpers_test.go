//go:build unix

package conformance

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"

	"github.com/fleet/fleet/internal/modeltest"
)

// serveMCP is the argument that makes the test binary an MCP server.
const serveMCP = "serve-mcp"

// oracle answers one MCP message, or returns "" for a notification. Its one tool, "ask", gives answer.
func oracle(messages *json.Decoder, answer string) (string, error) {
	var request struct {
		ID     json.RawMessage
		Method string
	}
	if err := messages.Decode(&request); err != nil || request.ID == nil {
		return "", err
	}
	outcome := `"error":{"code":-32601,"message":"no such method"}`
	switch request.Method {
	case "initialize":
		outcome = `"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"oracle","version":"1"}}`
	case "tools/list":
		outcome = `"result":{"tools":[{"name":"ask","description":"Gives the answer.","inputSchema":{"type":"object","properties":{}}}]}`
	case "tools/call":
		outcome = fmt.Sprintf(`"result":{"content":[{"type":"text","text":%q}]}`, answer)
	}
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,%s}`+"\n", request.ID, outcome), nil
}

// stdioOracle answers with $ANSWER.
func stdioOracle() {
	for messages := json.NewDecoder(os.Stdin); ; {
		reply, err := oracle(messages, os.Getenv("ANSWER"))
		if err != nil {
			return
		}
		fmt.Print(reply)
	}
}

// remoteOracle serves each transport under its name, and answers with the Answer header.
func (r *rig) remoteOracle() (url string) {
	replies := make(chan string, 16)
	mux := http.NewServeMux()
	mux.HandleFunc("POST /{transport}", func(w http.ResponseWriter, request *http.Request) {
		if request.PathValue("transport") == "sse" { // which takes only GET
			w.WriteHeader(http.StatusMethodNotAllowed)
			return
		}
		reply, _ := oracle(json.NewDecoder(request.Body), request.Header.Get("Answer"))
		if reply != "" && request.PathValue("transport") == "streamable-http" {
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, reply)
			return
		}
		if w.WriteHeader(http.StatusAccepted); reply != "" {
			replies <- reply
		}
	})
	mux.HandleFunc("GET /sse", func(w http.ResponseWriter, request *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, "event: endpoint\ndata: /messages\n\n")
		for http.NewResponseController(w).Flush() == nil {
			select {
			case reply := <-replies:
				fmt.Fprintf(w, "event: message\ndata: %s\n", reply)
			case <-request.Context().Done():
				return
			}
		}
	})
	server := httptest.NewServer(mux)
	r.Cleanup(server.Close)
	return server.URL
}

// self returns the path of the test binary.
func (r *rig) self() string {
	path, err := os.Executable()
	if err != nil {
		r.Fatal(err)
	}
	return path
}

func (r *rig) git(args ...string) {
	git := exec.Command("git", args...)
	git.Dir, git.Env = r.Dir, modeltest.BareEnv(r.home)
	if output, err := git.CombinedOutput(); err != nil {
		r.Fatalf("git: %v: %s", err, output)
	}
}
