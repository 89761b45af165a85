//go:build unix

package conformance

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

// The API caches a request's tools and system prompt only if they are the same to the byte.
func TestClaudeSendsTheSamePrefixFromAnyFolder(t *testing.T) {
	claude := agents[slices.IndexFunc(agents, func(a agent) bool { return a.name == "claude" })]
	var prefixes [2]string
	for i := range prefixes {
		r := newRig(t, claude)
		r.System = "ROLE-PROMPT"
		r.script(say("done"))
		r.turn()
		r.sent(r.Dir)
		var request struct{ Tools, System json.RawMessage }
		requests := r.model.Requests()
		if err := json.Unmarshal([]byte(requests[len(requests)-1]), &request); err != nil {
			t.Fatal(err)
		}
		prefixes[i] = string(request.Tools) + string(request.System)
	}
	if prefixes[0] != prefixes[1] || !strings.Contains(prefixes[0], "ROLE-PROMPT") {
		t.Errorf("from one folder:\n%s\nfrom another:\n%s", prefixes[0], prefixes[1])
	}
}
