//go:build unix

package conformance

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"

	"github.com/fleet/fleet/internal/modeltest"
)

// serveMCP is the argument that makes the test binary an MCP server.
const serveMCP = "serve-mcp"

// oracle serves one tool over stdio: "ask", which gives $ANSWER.
func oracle() {
	for in := json.NewDecoder(os.Stdin); ; {
		var request struct {
			ID     json.RawMessage
			Method string
		}
		if in.Decode(&request) != nil {
			return
		}
		answer := `"error":{"code":-32601,"message":"no such method"}`
		switch request.Method {
		case "initialize":
			answer = `"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"oracle","version":"1"}}`
		case "tools/list":
			answer = `"result":{"tools":[{"name":"ask","description":"Gives the answer.","inputSchema":{"type":"object","properties":{}}}]}`
		case "tools/call":
			answer = fmt.Sprintf(`"result":{"content":[{"type":"text","text":%q}]}`, os.Getenv("ANSWER"))
		}
		if request.ID != nil {
			fmt.Printf(`{"jsonrpc":"2.0","id":%s,%s}`+"\n", request.ID, answer)
		}
	}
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
