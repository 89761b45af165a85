package rehearse

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/gates"
	"github.com/fleet/fleet/internal/progress"
	"github.com/fleet/fleet/internal/shorten"
	"github.com/fleet/fleet/stages"
)

type prompt struct {
	at   machine.Address
	text string
}

// prompted returns the steps whose prompts are a stage's: its agents or its question, or else its judges.
func prompted(s *plan.Stage) []*plan.Step {
	if kind := s.Steps[0].Kind; kind == plan.Agent || kind == plan.Ask {
		return s.Steps[:s.Work]
	}
	return slices.DeleteFunc(stubbedGates(s), func(gate *plan.Step) bool { return gate.Role == nil })
}

func (r *rehearsal) notePrompt(t *engine.Task) {
	trail := trailOf(t.At.String())
	if _, expected := r.prompts[trail]; !expected || !slices.Contains(prompted(t.Stage), t.Step) {
		return
	}
	r.prompts[trail] = append(r.prompts[trail], prompt{t.At, promptOf(t)})
}

func promptOf(t *engine.Task) string {
	switch t.Step.Kind {
	case plan.Agent:
		return stages.Prompt(t) + stages.SchemaRequest(t.Stage.Schema)
	case plan.JudgeGate:
		return gates.JudgePrompt(t.Inputs)
	}
	return t.Inputs.Prompt
}

func (r *rehearsal) expectRefusal(refusal error) {
	switch want := r.Case.Expect.Refused; {
	case want != nil && refusal != nil:
		r.matchText(want, "the refusal", refusal.Error())
	case want != nil:
		r.Failures.Errorf(want.Pos, "expected the params to be refused, but they were accepted")
	case refusal != nil:
		r.Failures.Errorf(r.Case.Name.Pos, "the params were refused: %v", refusal)
	}
}

func (r *rehearsal) expectRun() error {
	want, root := r.Case.Expect, r.machine.Root()
	why := root.Failure
	if root.Culprit != "" {
		why.Message = root.Culprit + ": " + why.Message
	}
	r.matchEnding("the run", want.Status, want.Reason, r.Status, why)

	all := standings(r.machine, r.Path)
	for _, visits := range want.Visits {
		if got := all[trailOf(visits.Name.Value)].visits; got != visits.Value {
			r.Failures.Errorf(visits.Name.Pos, "expected %s to %s, got %d", progress.Count(visits.Value, "visit"), visits.Name.Value, got)
		}
	}
	for _, stage := range want.Stages {
		got := all[trailOf(stage.Name.Value)]
		r.matchEnding(stage.Name.Value, stage.Value.Status, stage.Value.Reason, cmp.Or(got.status, machine.Pending), got.failure)
		if stage.Value.Output != nil {
			output, err := r.decode(got.output)
			if err != nil {
				return err
			}
			r.matchData(stage.Value.Output, "the output of "+stage.Name.Value, output)
		}
	}
	for _, prompts := range want.Prompts {
		r.matchPrompts(prompts.Name, prompts.Value)
	}
	for _, output := range want.Outputs {
		r.matchData(output.Value, "the output "+output.Name.Value, r.outputs[output.Name.Value])
	}
	return nil
}

func (r *rehearsal) matchEnding(of string, status, reason definitions.Text, got machine.Status, why machine.Failure) {
	happened := progress.Outcome(got, why.Reason)
	if why.Message != "" {
		happened += ": " + why.Message
	}
	switch {
	case status.Pos.File != nil && status.Value != string(got):
		r.Failures.Errorf(status.Pos, "expected the status of %s to be %s, got %s", of, status.Value, happened)
	case reason.Pos.File != nil && reason.Value != string(why.Reason):
		r.Failures.Errorf(reason.Pos, "expected the reason of %s to be %q, got %s", of, reason.Value, happened)
	}
}

func (r *rehearsal) matchPrompts(name definitions.Text, want *definitions.Match) {
	which, _ := parseSelector(name.Value)
	var texts []string
	for _, p := range r.prompts[trailOf(name.Value)] {
		if which.matches(p.at) {
			texts = append(texts, p.text)
		}
	}
	switch len(texts) {
	case 0:
		r.Failures.Errorf(name.Pos, "expected a prompt for %s, and there was none", name.Value)
	case 1:
		r.matchText(want, "the prompt of "+name.Value, texts...)
	default:
		r.matchText(want, fmt.Sprintf("the %d prompts of %s", len(texts), name.Value), texts...)
	}
}

func (r *rehearsal) matchData(want *definitions.Match, what string, got any) {
	if want.Equal == nil {
		r.matchText(want, what, value.Text(got))
	} else if expected := want.Equal.Data(); !reflect.DeepEqual(expected, got) {
		r.Failures.Errorf(want.Pos, "expected %s to be %s, got %s", what, asData(expected), asData(got))
	}
}

// matchText looks for each text that must be there in any of these, and for each that must not in all.
func (r *rehearsal) matchText(want *definitions.Match, what string, texts ...string) {
	find := func(part definitions.Text) int {
		return slices.IndexFunc(texts, func(text string) bool { return strings.Contains(text, part.Value) })
	}
	for _, part := range want.Contains {
		if find(part) < 0 {
			r.Failures.Errorf(part.Pos, "expected %q in %s, got%s", part.Value, what, quoted(texts[len(texts)-1]))
		}
	}
	for _, part := range want.Lacks {
		if i := find(part); i >= 0 {
			r.Failures.Errorf(part.Pos, "expected no %q in %s, got%s", part.Value, what, quoted(texts[i]))
		}
	}
}

const maxShown = 4000

func clip(text string) string { return shorten.To(text, maxShown, "...") }

// asData writes data as JSON, so that text and numbers can be told apart.
func asData(data any) string {
	list := value.Text([]any{data})
	return clip(list[1 : len(list)-1])
}

func quoted(text string) string {
	if !strings.Contains(text, "\n") {
		return " " + asData(text)
	}
	return ":\n    | " + strings.ReplaceAll(clip(text), "\n", "\n    | ")
}
