package definitions

import (
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
)

// Stubs holds each stage's stubs, one per visit, by the stage's name as expressions write it.
type Stubs map[string]Named[[]*Stub]

// A Stub stands in for a visit to a stage, or for a part of one. Its zero fields were not given.
type Stub struct {
	Pos  Pos
	Keys []Text // as they were written

	OK       *bool
	Reason   string
	ExitCode *int
	Final    bool
	Waiting  bool

	Text            *string
	Output          *Value
	Choice, Comment string
	Changed         *bool
	Reverted        []string
	CostUSD         *float64

	Items, Attempts []*Stub
	// Agents and Gates have no names if they were given as a list.
	Agents, Gates []Named[*Stub]
	Stubs         Stubs
}

// Fails reports whether the stub gives a failure.
func (s *Stub) Fails() bool {
	return s.OK != nil && !*s.OK || s.Reason != "" || s.ExitCode != nil && *s.ExitCode != 0 || s.Final
}

// FailureReasons are the words for why a stage can fail.
var FailureReasons = []string{"exit", "gate", "timeout", "stalled", "invalid-output", "rejected", "exhausted", "no-progress", "conflict", "error"}

// stubForms are the ways to write stubs. A stub holds stubs, so its keys and these refer to one another.
type stubForms struct {
	keys   table[Stub]
	stages form[Stubs]
}

var stubGrammar = sync.OnceValue(func() *stubForms {
	type S = Stub
	g := &stubForms{}
	one := form[*S]{
		func(r *reader, e Entry) *S { return r.stub(g.keys, e) },
		func() *jsonschema.Schema { return &jsonschema.Schema{Ref: "#/$defs/stub"} },
	}
	list := filled(listOf(one), "a stub, such as [{}] for success")
	parts := stubParts(one, list)
	g.stages = stageStubs(list)
	g.keys = table[S]{
		field("ok", optional(boolean()), func(s *S) **bool { return &s.OK }, "Whether it succeeds. By default it does, unless reason or exitCode says otherwise."),
		field("reason", oneOf(FailureReasons...), func(s *S) *string { return &s.Reason }, "Why it fails."),
		field("exitCode", optional(wholeNumber()), func(s *S) **int { return &s.ExitCode }, "The exit code. By default 0, or 1 on failure."),
		field("final", boolean(), func(s *S) *bool { return &s.Final }, "Fail in a way that is neither retried nor routed, as when there is no provider."),
		field("waiting", boolean(), func(s *S) *bool { return &s.Waiting }, "Leave the run waiting, for a person or a quota."),
		field("text", optional(verbatim()), func(s *S) **string { return &s.Text }, "The reply, or what was printed."),
		field("output", data(), func(s *S) **Value { return &s.Output }, "The output, which must meet the stage's schema. By default it is read from text."),
		field("choice", verbatim(), func(s *S) *string { return &s.Choice }, "The choice that a person makes."),
		field("comment", verbatim(), func(s *S) *string { return &s.Comment }, "That person's comment."),
		field("changed", optional(boolean()), func(s *S) **bool { return &s.Changed }, "Whether it changes the tree. By default an agent that can write does."),
		field("reverted", words(), func(s *S) *[]string { return &s.Reverted }, "The protected files that it changes, which are put back."),
		field("costUsd", bound(), func(s *S) **float64 { return &s.CostUSD }, "What it costs."),
		field("items", list, func(s *S) *[]*Stub { return &s.Items }, "One stub per forEach item. The last repeats."),
		field("attempts", list, func(s *S) *[]*Stub { return &s.Attempts }, "One stub per attempt. The last repeats."),
		field("agents", parts, func(s *S) *[]Named[*Stub] { return &s.Agents }, "A stub for each agent, by name or in order."),
		field("gates", parts, func(s *S) *[]Named[*Stub] { return &s.Gates }, "A stub for each run or judge gate, by name or in order."),
		field("stubs", g.stages, func(s *S) *Stubs { return &s.Stubs }, "Run the called workflow, with these stubs for its stages."),
	}
	return g
})

func (r *reader) stub(keys table[Stub], e Entry) *Stub {
	s := &Stub{Pos: e.Value.Pos}
	keys.fill(r, "a stub", e.Value, s)
	for _, e := range e.Value.Map {
		s.Keys = append(s.Keys, e.Key)
	}
	switch {
	case s.Fails() && s.OK != nil && *s.OK:
		r.Errorf(s.Pos, `this stub has "ok: true" and also fails; leave one of them out`)
	case s.Fails() && s.Reason == "" && s.ExitCode != nil && *s.ExitCode == 0:
		r.Errorf(s.Pos, `this stub fails with exit code 0; give it a "reason", or another code`)
	case s.Waiting && (s.Fails() || s.OK != nil):
		r.Errorf(s.Pos, "a stub that is waiting has not yet succeeded or failed")
	}
	return s
}

func stageStubs(list form[[]*Stub]) form[Stubs] {
	stages := byName(list)
	return form[Stubs]{func(r *reader, e Entry) Stubs {
		all, names := Stubs{}, nameSet{}
		for _, stage := range stages.read(r, e) {
			if names.add(r, stage.Name, "stub") {
				all[identifier(stage.Name.Value)] = stage
			}
		}
		return all
	}, stages.schema}
}

func stubParts(one form[*Stub], list form[[]*Stub]) form[[]Named[*Stub]] {
	named := byName(one)
	return form[[]Named[*Stub]]{func(r *reader, e Entry) (parts []Named[*Stub]) {
		if !e.Value.IsList {
			return named.read(r, e)
		}
		for _, s := range list.read(r, e) {
			parts = append(parts, Named[*Stub]{Value: s})
		}
		return parts
	}, func() *jsonschema.Schema {
		return anyOf(named.schema(), &jsonschema.Schema{Type: "array", Items: one.schema()})
	}}
}
