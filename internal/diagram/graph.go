// Package diagram draws a workflow's graph: for a terminal, for Mermaid and for Graphviz.
package diagram

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/redact"
	"github.com/fleet/fleet/internal/shorten"
)

// A Graph is a workflow's stages, each after all that it waits for. Its texts are short, printable lines.
type Graph struct {
	Workflow string  `json:"workflow"`
	Stages   []Stage `json:"stages"`
}

// A Stage is a node of a Graph.
type Stage struct {
	Name  string   `json:"name"`
	Does  string   `json:"does"`
	Notes []string `json:"notes,omitempty"`
	// After names the stages that it says it waits for, and Implied those that a loop makes it wait for.
	After   []string `json:"after"`
	Implied []string `json:"implied,omitempty"`
	Routes  []Route  `json:"routes,omitempty"`
	// On is the outcome that sets a handoff off, and "" for any other stage.
	On string `json:"on,omitempty"`

	decides bool // it has gates or a question
}

// A Route is a rule of onSuccess or onFailure.
type Route struct {
	On        string     `json:"on"` // "success" or "failure"
	Kind      plan.Route `json:"kind"`
	To        string     `json:"to,omitempty"`
	When      string     `json:"when,omitempty"`
	MaxPasses string     `json:"maxPasses,omitempty"`
}

// Of returns the graph of a workflow.
func Of(w *plan.Workflow) Graph {
	g := Graph{Workflow: w.Def.Name}
	for _, s := range Order(w) {
		node := Stage{Name: s.Name, Does: does(s), Notes: notes(s), After: []string{}, On: s.On}
		node.decides = len(s.Steps) > s.Work || s.Def.Kind == definitions.Ask
		declared := map[*plan.Stage]bool{s.From: true}
		for _, name := range s.Def.After {
			declared[w.Stage(name.Value)] = true
		}
		if w.Open != nil && s.On == "" && len(s.After) == 0 {
			node.After = append(node.After, w.Open.Name)
		} else if s == w.Open {
			node.On = ""
		}
		for _, before := range s.After {
			if declared[before] {
				node.After = append(node.After, before.Name)
			} else if s.On == "" {
				node.Implied = append(node.Implied, before.Name)
			}
		}
		for _, r := range s.Rules() {
			node.Routes = append(node.Routes, routeOf(r))
		}
		g.Stages = append(g.Stages, node)
	}
	return g
}

// Order returns the stages as they were declared, but with each moved below all that it waits for.
func Order(w *plan.Workflow) (order []*plan.Stage) {
	placed := make([]bool, len(w.Stages))
	var place func(s *plan.Stage)
	place = func(s *plan.Stage) {
		if !placed[s.Index] {
			placed[s.Index] = true
			for _, before := range s.After {
				place(before)
			}
			order = append(order, s)
		}
	}
	if w.Open != nil {
		place(w.Open)
	}
	for _, s := range w.Stages {
		place(s)
	}
	return order
}

func does(s *plan.Stage) string {
	def, names := s.Def, stepNames(s)
	var work string
	switch s.Steps[0].Kind {
	case plan.Agent:
		work = listed("agent", names[:s.Work])
	case plan.Run:
		work = "run " + short(def.Run.Value)
	case plan.Set:
		var keys []string
		for _, e := range def.Set {
			keys = append(keys, e.Key.Value)
		}
		work = "set " + short(strings.Join(keys, ", "))
	case plan.Ask:
		work = "ask " + written(def.Ask)
	case plan.Wait:
		work = "wait " + written(def.Wait)
	case plan.OpenWorktree, plan.CommitWorktree:
		work = string(s.Steps[0].Kind)
	case plan.Call, plan.Intake, plan.GitHub, plan.Tasks, plan.Webhook: // a webhook's URL is often a secret
		work = string(s.Steps[0].Kind) + " " + short(s.Steps[0].Name)
	}
	parts := []string{strings.TrimSpace(work), listed("gate", names[s.Work:][:len(s.Gates())])}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", then ")
}

// stepNames calls an inline gate that has no name by what it does.
func stepNames(s *plan.Stage) (names []string) {
	for _, step := range s.Steps {
		name := step.Name
		if gate := step.Inline; gate != nil && string(step.Kind) == name+" gate" {
			name += " " + cmp.Or(gate.Run.Value, gate.Check.Value, gate.Judge.Value)
		}
		names = append(names, name)
	}
	return names
}

func listed(noun string, names []string) string {
	switch len(names) {
	case 0:
		return ""
	case 1:
		return noun + " " + short(names[0])
	}
	return noun + "s " + short(strings.Join(names, ", "))
}

func notes(s *plan.Stage) (notes []string) {
	def := s.Def
	for _, note := range [][2]string{
		{"when", short(def.When.Value)}, {"for each of", short(def.ForEach.Value)}, {"parallel:", written(def.Parallel)},
		{"workers required:", written(def.WorkersRequired)}, {"retries:", written(def.Retries)},
	} {
		if note[1] != "" {
			notes = append(notes, note[0]+" "+note[1])
		}
	}
	switch {
	case s.On == "always":
		notes = append(notes, "once the run is over")
	case s.On == "success", s.On == "failure":
		notes = append(notes, "on the run's "+s.On)
	case def.Always:
		notes = append(notes, "always runs")
	}
	return notes
}

func routeOf(r *plan.Rule) Route {
	route := Route{On: "success", Kind: r.Route, When: short(r.Def.When.Value), MaxPasses: written(r.Def.MaxPasses)}
	if r.OnFailure() {
		route.On = "failure"
	}
	if r.Target != nil {
		route.To = r.Target.Name
	}
	if r.Route == plan.Loop && route.MaxPasses == "" {
		route.MaxPasses = fmt.Sprint(plan.DefaultMaxPasses)
	}
	return route
}

// condition says when a route is taken.
func (r Route) condition() string {
	if r.When == "" {
		return "on " + r.On
	}
	return "on " + r.On + ", if " + r.When
}

func (r Route) limit() string { return "at most " + r.MaxPasses + " passes" }

func written(v *definitions.Value) string { return short(value.Text(v.Data())) }

const maxWidth = 72

// short makes one line of any text.
func short(text string) string {
	return shorten.To(strings.Join(strings.Fields(redact.Printable(text)), " "), maxWidth, "…")
}
