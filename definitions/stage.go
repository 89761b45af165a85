package definitions

import (
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
)

const maxStages = 100_000

// A StageKind says what a stage does. It is the key that makes a stage of that kind.
type StageKind string

// The kinds of stage.
const (
	Agents StageKind = "agents"
	Run    StageKind = "run"
	Gates  StageKind = "gates"
	Set    StageKind = "set"
	Ask    StageKind = "ask"
	Call   StageKind = "workflow"
	Wait   StageKind = "wait"
	Items  StageKind = "intake"
	GitHub StageKind = "github"
	Tasks  StageKind = "tasks"
)

// A Stage is one step of a workflow.
type Stage struct {
	Name                 Text
	Kind                 StageKind
	After                []Text
	HasAfter             bool // false: it waits for the stage above it
	When, ForEach        Text
	OnSuccess, OnFailure []Rule

	Agents []Text // general-purpose, at the name's position, if the stage gives no kind
	Skills []Text
	// Prompt is the "prompt" key, else the body's section, else the prompt file, else absent.
	Prompt                                             Text
	Fallback                                           *Value
	Model, Provider, Effort, Parallel, WorkersRequired *Value
	Overrides                                          *Overrides
	Tentative                                          *Value
	ContinueSession                                    bool

	Run                Text
	Env                []Entry
	Stdin, Dir         *Value
	Gates              []GateUse
	Set                []Entry
	Ask, Choices, Wait *Value
	Workflow           Text
	With               []Entry
	Intake             *IntakeUse
	GitHub, Tasks      *Request

	Output                                                                *Value // the schema as written
	Retries, Timeout, IdleTimeout, Concurrency, Artifact, MayEdit, MayAdd *Value
	Always, Once                                                          bool
}

// A Rule sends a run on from a stage that has settled.
type Rule struct {
	To, When           Text
	MaxPasses, MaxIdle *Value
}

// stages reads a workflow's stages, leaving out those with no name of their own.
func stages() form[[]*Stage] {
	keys := stageKeys()
	list := listOf(form[*Stage]{
		func(r *reader, e Entry) *Stage { return r.stage(keys, e.Value) },
		func() *jsonschema.Schema { return keys.schema("name") },
	})
	return form[[]*Stage]{func(r *reader, e Entry) []*Stage {
		switch count := len(e.Value.items()); {
		case e.Value.isScalar() || e.Value.IsMap && !e.Value.has("name"):
			r.mustBe(e, `a list whose items start with "- name:"`)
			return nil
		case count == 0:
			r.Errorf(e.Key.Pos, "a workflow needs at least one stage")
		case count > maxStages:
			r.Errorf(e.Key.Pos, "this workflow has %d stages; the limit is 100,000", count)
			return nil
		}
		names := make(nameSet, len(e.Value.List))
		return slices.DeleteFunc(list.read(r, e), func(s *Stage) bool { return !names.add(r, s.Name, "stage") })
	}, list.schema}
}

func (r *reader) stage(keys table[Stage], v *Value) *Stage {
	s := &Stage{HasAfter: v.has("after")}
	known := keys.fill(r, "a stage", v, s)
	if known {
		r.need(v, "a stage", "name")
	}
	r.checkName(s.Name, "a stage", identifierMarks)
	if slices.Contains([]string{"end", "fail", "continue"}, s.Name.Value) {
		r.Errorf(s.Name.Pos, "%q cannot name a stage, as it is a routing target", s.Name.Value)
	}
	kind := r.onlyOne(v, "a stage", "agents", "run", "set", "ask", "workflow", "wait", "intake", "github", "tasks")
	switch s.Kind = StageKind(kind); {
	case kind == "" && v.has("gates"):
		s.Kind = Gates
	case kind == "":
		s.Kind, s.Agents = Agents, []Text{{Value: generalPurpose, Pos: s.Name.Pos}}
	}
	// An unknown key may be the stage's kind, misspelt.
	if known || kind == string(s.Kind) {
		r.checkKeysApply(s, v)
	}
	if !s.Name.present() {
		return nil
	}
	return s
}

// checkKeysApply reports the keys that would have no effect on the stage.
func (r *reader) checkKeysApply(s *Stage, v *Value) {
	for _, e := range v.Map {
		name := e.Key.Value
		needs := keysNeededBy(name)
		switch {
		case name == "after" && e.Value.isNull():
			r.Errorf(e.Key.Pos, `"after" is empty; write "after: []" to start at once`)
		case (name == "agents" || name == "gates" && s.Kind == Gates) && !e.Value.broken && len(e.Value.items()) == 0:
			r.Errorf(e.Key.Pos, "%q is empty", name)
		case name == "retries" && s.Once && e.Value.Literal != 0:
			r.Errorf(e.Key.Pos, `a stage with "once" is not safe to repeat, so it cannot have "retries"`)
		case needs != nil && !slices.Contains(needs, string(s.Kind)) && !slices.ContainsFunc(needs, v.has):
			report := r.Errorf
			if slices.Contains([]string{"output", "idleTimeout", "mayEdit", "mayAdd"}, name) { // any stage may have these
				report = r.Warnf
			}
			report(e.Key.Pos, "%q does nothing on a stage without %s", name, alternatives(needs))
		}
	}
}

// keysNeededBy returns the stage keys of which one gives the key a meaning, or
// nil if it always has one.
func keysNeededBy(key string) []string {
	switch key {
	case "prompt", "skills", "model", "provider", "fallback", "effort", "parallel", "permissionOverrides", "session", "tentative":
		return []string{"agents"}
	case "workers_required":
		return []string{"agents", "forEach"}
	case "env", "stdin", "dir":
		return []string{"run"}
	case "choices":
		return []string{"ask"}
	case "with":
		return []string{"workflow"}
	case "concurrency":
		return []string{"forEach"}
	case "output":
		return []string{"agents", "run"}
	case "idleTimeout":
		return []string{"agents", "run", "gates"}
	case "mayEdit", "mayAdd":
		return []string{"agents", "workflow"}
	}
	return nil
}

func rule() form[Rule] {
	keys := table[Rule]{
		field("to", text(), func(r *Rule) *Text { return &r.To }, "A stage to loop back or jump to, or continue, end or fail."),
		field("when", text(), func(r *Rule) *Text { return &r.When }, "An expression that must be true for the rule to match."),
		field("maxPasses", template("integer"), func(r *Rule) **Value { return &r.MaxPasses }, "How many passes a loop may make, the first included. By default 10."),
		field("maxIdle", template("integer"), func(r *Rule) **Value { return &r.MaxIdle }, "How many passes in a row may leave the tree unchanged, if the loop holds an agent that edits. By default 2."),
	}
	return form[Rule]{func(r *reader, e Entry) (rule Rule) {
		if !e.Value.IsMap {
			rule.To = r.text(e)
		} else if keys.fill(r, "a routing rule", e.Value, &rule) {
			r.need(e.Value, "a routing rule", "to")
		}
		if !rule.To.present() {
			return Rule{}
		}
		return rule
	}, func() *jsonschema.Schema { return anyOf(scalarSchema(), keys.schema("to")) }}
}
