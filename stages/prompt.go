package stages

import (
	"fmt"
	"strings"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/schema"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/gates"
)

const maxListed = 50

// Prompt returns what an agent is told at the start of an attempt.
func Prompt(t *engine.Task) string { return prompt(t, t.Session != "") }

// prompt leaves the task out of a retry only if the agent remembers it.
func prompt(t *engine.Task, remembers bool) string {
	if t.Step.Kind == plan.JudgeGate {
		return gates.JudgePrompt(t.Inputs)
	}
	var parts []string
	if !t.HasFeedback || !remembers {
		parts = append(parts, t.Inputs.Prompt)
	}
	if t.HasFeedback {
		parts = append(parts, "Your work did not pass its gates. Put right what they found, below. "+value.Quote("gate-output", t.Feedback))
	}
	if n := len(t.Reverted); n > 0 {
		list := "- " + strings.Join(t.Reverted[:min(n, maxListed)], "\n- ")
		if n > maxListed {
			list += fmt.Sprintf("\n- and %d more", n-maxListed)
		}
		parts = append(parts, "Your last attempt changed these protected files, and they were put back. Do the work without changing them.\n\n"+list)
	}
	for _, message := range t.Steers {
		parts = append(parts, "The person in charge sent this while the task was under way:\n\n"+message)
	}
	return strings.Join(parts, "\n\n")
}

// SchemaRequest returns what is added to a prompt whose reply must meet a schema.
func SchemaRequest(s *schema.Schema) string {
	if s == nil {
		return ""
	}
	return "\n\nEnd your reply with one JSON value that meets this JSON Schema:\n\n" + string(s.JSON())
}
