package channel

import (
	"strings"
	"testing"

	"github.com/fleet/fleet/definitions"
)

func TestReachOfParams(t *testing.T) {
	const refused Reach = -1
	for _, c := range []struct {
		param, words string
		want         Reach
	}{
		{"p: { positional: true }", "some words", Acts},
		{"p: { positional: true, personOnly: true }", "make", Risks},
		{"p: { type: int }", "--p 2", Acts},
		{"p: { type: int, personOnly: true }", "--p=2", Risks},
		{"p: { enum: [a, b] }", "--p a", Acts},
		{"p: { type: bool }", "--no-p", Risks},
		{"p: {}", "--p text", Risks},
		{"p: {}", "--p text --cli-path=/bin/sh", refused},
		{"yolo: { type: int }", "--yolo=1", refused},
	} {
		w, err := definitions.ParseWorkflow("w", "---\nparams: { "+c.param+" }\nstages: [{ name: a, set: { a: 1 } }]\n---\n")
		if err != nil {
			t.Fatal(err)
		}
		got, err := judgeParams(w.Params, strings.Fields(c.words))
		if err != nil {
			got = refused
		}
		if got != c.want {
			t.Errorf("%s, given %s: reach %d, want %d", c.param, c.words, got, c.want)
		}
	}
}
