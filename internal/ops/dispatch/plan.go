// Package dispatch decides who does a task, and finds the agents that are at work.
package dispatch

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/ops/ledger"
	"github.com/fleet/fleet/internal/ops/score"
	"github.com/fleet/fleet/internal/runs"
)

// A kind is a type of task.
type kind struct {
	name, lead string
	role       string // does it when there are no standing agents
	stems      string // of the words that ask for it
	titles     string // stems in the name or role of an agent that is meant for it
}

var kinds = []kind{
	{"research", "Research phase", "researcher", "research analy investigat compet compar", "research analy"},
	{"code", "Implementation", "coder", "implement build creat add fix refactor writ develop code", "cod implement dev"},
	{"review", "Code review", "reviewer", "review audit check verif secur lint", "review"},
	{"deploy", "Deploy", "general-purpose", "deploy releas ship publish", "deploy releas"},
	{"qa", "Quality assurance and testing", "tester", "test qa quality coverage e2e", "qa quality test"},
}

// position returns the index of the first word of a text that begins with one of some stems, or -1.
func position(text, stems string) int {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	list := strings.Fields(stems)
	return slices.IndexFunc(words, func(word string) bool {
		return slices.ContainsFunc(list, func(stem string) bool { return strings.HasPrefix(word, stem) })
	})
}

// TypeOf returns the type that a prompt first asks for, or else code.
func TypeOf(prompt string) string {
	name, first := "code", len(prompt)
	for _, k := range kinds {
		if at := position(prompt, k.stems); at >= 0 && at < first {
			name, first = k.name, at
		}
	}
	return name
}

// A Subtask is one part of a task, and who is to do it.
type Subtask struct {
	Agent  string   `json:"agent"`
	Type   string   `json:"type"`
	Prompt string   `json:"prompt"`
	Trust  *float64 `json:"trust"` // the agent's score at that type
}

// Split makes a subtask for each type of work that a task names, and routes it.
func Split(h *runs.Host, task string) (subtasks []Subtask, _ error) {
	entries, err := ledger.Read(h)
	if err != nil {
		return nil, err
	}
	records := map[string]score.Agent{}
	for _, a := range score.Agents(entries, &h.Config.Ops, time.Now()) {
		records[a.Name] = a
	}
	add := func(k kind, prompt string) {
		s := Subtask{Agent: k.route(k.candidates(h, records), records), Type: k.name, Prompt: prompt}
		if record, has := records[s.Agent].ByType[k.name]; has {
			s.Trust = &record.Score
		}
		subtasks = append(subtasks, s)
	}
	for _, k := range kinds {
		if position(task, k.stems) >= 0 {
			add(k, k.lead+": "+task)
		}
	}
	if subtasks == nil {
		add(kinds[1], task)
	}
	return subtasks, nil
}

// candidates are the standing agents. Without any, they are the type's own role and the roles that have done such work.
func (k kind) candidates(h *runs.Host, records map[string]score.Agent) []config.Agent {
	if agents := h.Config.Ops.Agents; len(agents) > 0 {
		return agents
	}
	var roles []config.Agent
	for _, name := range slices.Sorted(maps.Keys(records)) {
		if _, did := records[name].ByType[k.name]; did {
			if _, err := h.Catalog.Role(name); err == nil {
				roles = append(roles, config.Agent{Name: name})
			}
		}
	}
	return append([]config.Agent{{Name: k.role, Role: k.name}}, roles...)
}

// route prefers the best score at the type, then an agent that has not only failed at it,
// then one that is named for it, then the best score overall, then the first.
func (k kind) route(candidates []config.Agent, records map[string]score.Agent) string {
	merit := func(a config.Agent) []float64 {
		record := records[a.Name]
		typed, tried := record.ByType[k.name]
		merit := []float64{typed.Score, 0, 0, *cmp.Or(record.Score, new(0.0))}
		if !tried {
			merit[1] = 1
		}
		if position(a.Name+" "+a.Role, k.titles) >= 0 {
			merit[2] = 1
		}
		if position(a.Name, k.titles) >= 0 {
			merit[2] = 2
		}
		return merit
	}
	return slices.MaxFunc(candidates, func(a, b config.Agent) int { return slices.Compare(merit(a), merit(b)) }).Name
}
