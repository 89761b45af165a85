package modeltest

import (
	"io"
	"net/http"
	"strings"
	"testing"
)

func TestScriptPlaysInOrder(t *testing.T) {
	script, err := Parse([]byte("- {tool: Bash, input: {command: ls}}\n- {\"status\": 429}\n- text: done\n"))
	if err != nil {
		t.Fatal(err)
	}
	s := Start(script...)
	defer s.Close()
	for _, want := range []string{`{\"command\":\"ls\"}`, "rate_limit_error", `"text":"done"`, "has run out"} {
		response, err := http.Post(s.URL+"/v1/messages", "application/json", strings.NewReader("{}"))
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		response.Body.Close()
		if !strings.Contains(string(body), want) {
			t.Errorf("got %s, want %s", body, want)
		}
	}
	if len(s.Requests()) != 4 {
		t.Errorf("recorded %q", s.Requests())
	}
	if _, err := Parse([]byte("- txet: done")); err == nil {
		t.Error("a misspelt key was accepted")
	}
}
