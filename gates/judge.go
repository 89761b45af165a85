package gates

import (
	"cmp"
	"fmt"
	"strings"
	"sync"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/schema"
	"github.com/fleet/fleet/engine/value"
)

// maxEvidence bounds each thing that a judge is shown; it can read the files for more.
const maxEvidence = 100_000

// VerdictSchema is what a judge must reply with.
var VerdictSchema = sync.OnceValue(func() *schema.Schema {
	s, _ := schema.Compile(map[string]any{"verdict": map[string]any{"enum": []any{"pass", "fail"}}, "reason": "string?"})
	return s
})

// JudgePrompt asks for a verdict on the work, by the gate's rubric.
func JudgePrompt(in plan.Inputs) string {
	return "Judge the work in this workspace by the rubric below. Pass it only if it meets the whole rubric, and give your reason.\n\n" +
		"# Rubric\n\n" + strings.TrimSpace(in.Prompt) +
		evidence("What the worker reported", "report", in.Work) +
		evidence("What this run has changed", "diff", in.Diff)
}

func evidence(title, tag, text string) string {
	if text == "" {
		return ""
	}
	if len(text) > maxEvidence {
		text = strings.ToValidUTF8(text[:maxEvidence], "") + "\n[cut short]"
	}
	return fmt.Sprintf("\n\n# %s\n\n%s", title, value.Quote(tag, text))
}

// OfJudge returns the verdict in a judge's reply. One that cannot be read fails.
func OfJudge(replied engine.Outcome) engine.Outcome {
	fields, _ := replied.Output.(map[string]any)
	replied.Output, replied.Session = nil, ""
	switch {
	case replied.Reason == machine.ReasonInvalidOutput:
		replied.Reason, replied.Message = machine.ReasonGate, "the judge's verdict cannot be read: "+replied.Message
		replied.Text = replied.Message
	case replied.OK() && replied.Hold == "":
		replied.Text = cmp.Or(value.Text(fields["reason"]), value.Text(fields["verdict"]))
		if fields["verdict"] != "pass" {
			replied.Failure = machine.Failure{Reason: machine.ReasonGate, Message: "the judge failed it"}
		}
	}
	return replied
}
