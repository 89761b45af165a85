package plan

import (
	"strconv"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/expression"
	"github.com/fleet/fleet/engine/schema"
)

type types = map[string]*expression.Type

var (
	stringType = &expression.Type{Kind: expression.String}
	intType    = &expression.Type{Kind: expression.Int}
	boolType   = &expression.Type{Kind: expression.Bool}
	replyType  = &expression.Type{Kind: expression.String, Advice: "give the stage an output schema"}
	statusType = &expression.Type{Kind: expression.String, Enum: []any{"pending", "succeeded", "failed", "skipped", "blocked", "cancelled"}}
	reasonType = &expression.Type{Kind: expression.String, Enum: reasons()}
	pathsType  = &expression.Type{Kind: expression.List, Elem: stringType}
)

// reasons lists what an expression may compare a reason with: none, a stage's failure, or what holds a run.
func reasons() []any {
	words := []any{""}
	for _, reason := range definitions.FailureReasons {
		words = append(words, reason)
	}
	return append(words, "budget", "quota", "auth")
}

func objectOf(fields types) *expression.Type {
	return &expression.Type{Kind: expression.Object, Fields: fields}
}

func entriesOf(fields types, advice string) *expression.Type {
	return &expression.Type{Kind: expression.List, Elem: objectOf(fields), Advice: advice}
}

// declare works out what can be known of a stage's output before any
// expression is compiled, since a loop lets earlier stages read it.
func (c *compiler) declare(w *Workflow, s *Stage) {
	switch def := s.Def; {
	case def.Kind == definitions.Call:
		if s.callee = c.callee(def.Workflow, w); s.callee != nil {
			s.output = s.callee.outputsType()
		}
	case def.Kind == definitions.Set && len(def.Set) > 0:
		s.output = c.mapType(def.Set, func(int) *expression.Type { return nil })
	case def.Kind == definitions.Items:
		c.declareIntake(s)
	case def.Kind == definitions.GitHub:
		s.output = resourceType(def.GitHub)
	case def.Kind == definitions.Tasks:
		s.output = tasksType(def.Tasks)
	case def.Kind == definitions.Ask:
		s.output = answerType(nil)
	case def.Output != nil && (def.Kind == definitions.Agents || def.Kind == definitions.Run):
		c.schema(s)
	case s.flawed:
	case def.Kind == definitions.Gates:
		s.output = entriesOf(types{"name": stringType, "ok": boolType, "text": stringType}, "it has an entry for each gate, as in output[0].text")
	case def.Kind == definitions.Agents || def.Kind == definitions.Run:
		s.output = replyType
	}
	if len(s.Def.Agents) > 1 {
		s.output = entriesOf(types{"name": stringType, "ok": boolType, "reason": reasonType, "output": s.output},
			"it has an entry for each agent, as in output[0].output or map(output, .output)")
	}
}

func (c *compiler) schema(s *Stage) {
	var errs []schema.Error
	if s.Schema, errs = schema.Compile(s.Def.Output.Data()); len(errs) == 0 {
		s.output = s.Schema.Type()
	}
	for _, e := range errs {
		c.problems.Errorf(placeOf(s.Def.Output, e.Path), "%s", e.Message)
	}
}

// placeOf follows a path of keys and indexes into v as far as it leads.
func placeOf(v *definitions.Value, path []string) definitions.Pos {
	if len(path) == 0 {
		return v.Pos
	}
	if i, err := strconv.Atoi(path[0]); err == nil && i >= 0 && i < len(v.List) {
		return placeOf(v.List[i], path[1:])
	}
	for _, e := range v.Map {
		if e.Key.Value == path[0] {
			return placeOf(e.Value, path[1:])
		}
	}
	return v.Pos
}

// answerType is the output of a question. A rejection's choice is empty.
func answerType(choices []any) *expression.Type {
	choice := &expression.Type{Kind: expression.String}
	if len(choices) > 0 {
		choice.Enum = append([]any{""}, choices...)
	}
	return objectOf(types{"choice": choice, "comment": stringType})
}

// visitOutput is the type of stages.NAME.output.
func (s *Stage) visitOutput() *expression.Type {
	switch {
	case s.forEachLost:
		return nil
	case !given(s.Def.ForEach):
		return s.output
	}
	return entriesOf(types{"item": s.item, "ok": boolType, "reason": reasonType, "output": s.output},
		"it has an entry for each item, as in output[0].output or map(output, .output)")
}

func (w *Workflow) outputsType() *expression.Type {
	t := &expression.Type{Kind: expression.Object, Fields: make(types, len(w.Outputs))}
	for _, f := range w.Outputs {
		t.Fields[f.Key] = f.Value.typ
	}
	if len(w.Outputs) == 0 {
		t.Advice = "the workflow " + strconv.Quote(w.Def.Name) + " declares no outputs"
	}
	return t
}

func recordFields(output *expression.Type) types {
	return types{
		"status": statusType, "ok": boolType, "reason": reasonType, "visits": intType,
		"output": output, "text": stringType, "exitCode": intType, "reverted": pathsType,
	}
}
