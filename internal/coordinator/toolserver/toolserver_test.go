package toolserver

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/fleet/fleet/internal/provider"
)

func TestATokenDecidesTheTools(t *testing.T) {
	var s Server
	defer s.Close()
	grant := func(tool string) (provider.MCPServer, func()) {
		g, err := s.Grant(tool, []Tool{New(tool, "", func(context.Context, struct{}) (string, error) { return "ran " + tool, nil })})
		if err != nil {
			t.Fatal(err)
		}
		return g.Server(), g.Revoke
	}
	lead, revoke := grant("spawn")
	worker, _ := grant("write")
	spawns := func(token string) bool {
		req, _ := http.NewRequest(http.MethodPost, lead.URL, strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"spawn","arguments":{}}}`))
		req.Header = http.Header{"Authorization": {token}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
		resp, err := http.DefaultClient.Do(req)
		if err != nil {
			t.Fatal(err)
		}
		defer resp.Body.Close()
		body, _ := io.ReadAll(resp.Body)
		return strings.Contains(string(body), "ran spawn")
	}
	if !spawns(lead.Headers["Authorization"]) {
		t.Error("its own token is refused")
	}
	if spawns("") || spawns(worker.Headers["Authorization"]) {
		t.Error("the tool ran without its token")
	}
	if revoke(); spawns(lead.Headers["Authorization"]) {
		t.Error("the tool ran with a revoked token")
	}
}
