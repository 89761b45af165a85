package definitions

import (
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
)

// An Expect is what must come of a case. Its zero fields say nothing.
type Expect struct {
	Status, Reason Text
	Refused        *Match // the params are refused, with such a message
	Visits         []Named[int]
	Prompts        []Named[*Match]
	Outputs        []Named[*Match]
	Stages         []Named[StageExpect]
}

// A StageExpect is how a stage must stand when the run stops.
type StageExpect struct {
	Status, Reason Text
	Output         *Match
}

// A Match says what data must equal or, if Equal is nil, what its text must hold and must not.
type Match struct {
	Pos             Pos
	Equal           *Value
	Contains, Lacks []Text
}

func expect() form[Expect] {
	type E = Expect
	keys := table[E]{
		field("status", placedWord("succeeded", "failed", "waiting"), func(x *E) *Text { return &x.Status }, "The run's status."),
		field("reason", expectedReason(), func(x *E) *Text { return &x.Reason }, "Why the run failed."),
		field("visits", byName(wholeNumber()), func(x *E) *[]Named[int] { return &x.Visits }, "How often each stage ran."),
		field("stages", byName(stageExpect()), func(x *E) *[]Named[StageExpect] { return &x.Stages }, "Each stage's last status, or its status, reason and output."),
		field("prompts", byName(textMatch()), func(x *E) *[]Named[*Match] { return &x.Prompts }, "Text that each stage's prompts hold."),
		field("outputs", byName(dataMatch()), func(x *E) *[]Named[*Match] { return &x.Outputs }, "What each of the workflow's outputs equals, or contains and lacks."),
		field("refused", refusal(), func(x *E) **Match { return &x.Refused }, "The params are refused: true, or text that the message holds."),
	}
	return form[E]{func(r *reader, e Entry) (x E) {
		before := len(r.Problems)
		if !e.Value.isNull() {
			keys.fill(r, `"expect"`, e.Value, &x)
		}
		ofRun := x.Status.present() || x.Reason.present() || len(x.Visits)+len(x.Prompts)+len(x.Outputs)+len(x.Stages) > 0
		switch {
		case ofRun && x.Refused != nil:
			r.Errorf(x.Refused.Pos, "nothing runs when the params are refused, so nothing else can be expected")
		case !ofRun && x.Refused == nil && len(r.Problems) == before:
			r.Errorf(e.Key.Pos, "this case asserts nothing; expect %s", alternatives(keys.names()))
		}
		return x
	}, func() *jsonschema.Schema { return keys.schema() }}
}

// placedWord is one of a fixed set of words, with its position.
func placedWord(words ...string) form[Text] {
	word := oneOf(words...)
	return form[Text]{func(r *reader, e Entry) Text { return Text{Value: word.read(r, e), Pos: e.Value.Pos} }, word.schema}
}

func expectedReason() form[Text] { return placedWord(append(slices.Clip(FailureReasons), "")...) }

func stageExpect() form[StageExpect] {
	type S = StageExpect
	status := placedWord("succeeded", "failed", "skipped", "blocked", "waiting", "pending")
	keys := table[S]{
		field("status", status, func(s *S) *Text { return &s.Status }, "How it last settled."),
		field("reason", expectedReason(), func(s *S) *Text { return &s.Reason }, "Why it failed."),
		field("output", dataMatch(), func(s *S) **Match { return &s.Output }, "What its last output equals, or contains and lacks."),
	}
	return form[S]{func(r *reader, e Entry) (s S) {
		if !e.Value.IsMap {
			s.Status = status.read(r, e)
		} else if keys.fill(r, "what is expected of a stage", e.Value, &s) && s == (S{}) {
			r.Errorf(e.Key.Pos, "this asserts nothing; expect %s", alternatives(keys.names()))
		}
		return s
	}, func() *jsonschema.Schema { return anyOf(status.schema(), keys.schema()) }}
}

// textMatch is text to be held, a list of such, or contains and lacks.
func textMatch() form[*Match] {
	texts := filled(listOf(text()), "some text")
	keys := table[Match]{
		field("contains", texts, func(m *Match) *[]Text { return &m.Contains }, "Text that must be there."),
		field("lacks", texts, func(m *Match) *[]Text { return &m.Lacks }, "Text that must not be there."),
	}
	return form[*Match]{func(r *reader, e Entry) *Match {
		m := &Match{Pos: e.Value.Pos}
		if !e.Value.IsMap {
			m.Contains = texts.read(r, e)
		} else if keys.fill(r, "a match of text", e.Value, m) && !isTextMatch(e.Value) {
			r.Errorf(e.Key.Pos, "this asserts nothing; give %s", alternatives(keys.names()))
		}
		return m
	}, func() *jsonschema.Schema { return anyOf(texts.schema(), keys.schema()) }}
}

func isTextMatch(v *Value) bool {
	return len(v.Map) > 0 && !slices.ContainsFunc(v.Map, func(e Entry) bool { return e.Key.Value != "contains" && e.Key.Value != "lacks" })
}

// dataMatch is data to be equalled, or a map of only contains and lacks.
func dataMatch() form[*Match] {
	ofText := textMatch()
	return form[*Match]{func(r *reader, e Entry) *Match {
		if isTextMatch(e.Value) {
			return ofText.read(r, e)
		}
		return &Match{Pos: e.Value.Pos, Equal: e.Value}
	}, data().schema}
}

func refusal() form[*Match] {
	ofText := textMatch()
	return form[*Match]{func(r *reader, e Entry) *Match {
		switch e.Value.Literal {
		case true:
			return &Match{Pos: e.Value.Pos}
		case false:
			return nil
		}
		return ofText.read(r, e)
	}, ofText.schema}
}
