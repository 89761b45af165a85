package plan

import (
	"fmt"
	"slices"
	"sort"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/expression"
)

// A body is a workflow's body, as the stages with no prompt of their own get it.
type body struct {
	// intro is what comes before the first section: a template of each such stage.
	intro  definitions.Text
	shared *Template // intro, if it is the same for all of them
	// sections were written for other stages, and may read what only those can.
	// Unless they read just params, they are given as they are written.
	sections *Template
}

// prompt compiles a stage's own prompt, or else makes one of the workflow's
// body, the stage's name and its predecessors' results.
func (c *compiler) prompt(s *Stage, in scope) *Template {
	if given(s.Def.Prompt) {
		return c.text(s.Def.Prompt, in, asText)
	}
	parts := append(c.body(in), literal("\n\n# Your stage: "+s.Name))
	if in.item {
		parts = append(parts, builtin("\n\n## Your item\n\n{{ item }}", in))
	}
	shown := map[*Stage]bool{}
	for _, before := range slices.Concat(s.After, s.arrivals) {
		if !shown[before] {
			shown[before] = true
			parts = append(parts, literal("\n\n## Result of "+before.Name),
				builtin(fmt.Sprintf(" ({{ stages[%[1]q].status }})\n\n{{ stages[%[1]q].text }}", Key(before.Name)), in))
		}
	}
	return joined(parts...)
}

func (c *compiler) body(in scope) []*Template {
	w := in.workflow
	if w.body == nil {
		w.body = &body{intro: w.Def.Body}
		split := firstSection(w.Def)
		w.body.intro.Value = w.Def.Body.Value[:split]
		sections := definitions.Text{Value: w.Def.Body.Value[split:], Pos: w.Def.Body.At(split)}
		if w.body.sections = ofParams(sections, in); w.body.sections == nil {
			w.body.sections = literal(sections.Value)
		}
		w.body.shared = ofParams(w.body.intro, in)
	}
	intro := w.body.shared
	if in.shared = true; intro == nil {
		intro = c.text(w.body.intro, in, asText)
	}
	return []*Template{intro, w.body.sections}
}

// firstSection returns the offset in the body of the first stage's prompt, or its length.
func firstSection(def *definitions.Workflow) int {
	end := len(def.Body.Value)
	line := def.Body.At(end).Line + 1
	for _, s := range def.Stages {
		if pos := s.Prompt.Pos; pos.File == def.File && pos.Line >= def.Body.Pos.Line {
			line = min(line, pos.Line)
		}
	}
	return sort.Search(end, func(offset int) bool { return def.Body.At(offset).Line >= line })
}

// ofParams compiles a template that reads nothing but params, or returns nil.
func ofParams(text definitions.Text, in scope) *Template {
	trial := compiler{plan: &Plan{}}
	if t := trial.text(text, scope{params: in.params}, asText); trial.problems == nil {
		return t
	}
	return nil
}

// builtin compiles a template that fleet writes on a stage's behalf, and that
// reads only what is in scope.
func builtin(source string, in scope) *Template {
	program, _ := expression.ParseTemplate(source) // it fails only on a name that parsing has refused
	pos := definitions.Pos{File: in.workflow.Def.File, Line: 1, Column: 1}
	if in.stage != nil {
		pos = in.stage.Def.Name.Pos
	}
	return &Template{pos: pos, varies: true, constant: source, program: program}
}
