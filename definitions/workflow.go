package definitions

import (
	"slices"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
)

// A Workflow is a graph of stages.
type Workflow struct {
	File              *File
	Name, Description string
	// Commands holds the command's name and then its aliases, with no slash.
	// It is nil for "command: false".
	Commands       []string
	Params         Params
	Require        []Requirement
	Outputs        []Entry
	PhaseTimeoutMs *Value
	Budget         *Budget
	Loop           bool
	Isolation      Text
	Base           *Value
	Stages         []*Stage
	Handoffs       []*Handoff
	Body           Text
	Prompts        []*File // the prompt files that its stages use
}

// Source returns the file that defines the workflow.
func (w *Workflow) Source() *File { return w.File }

// A Requirement is a condition on the params, tested before anything runs.
type Requirement struct {
	Check   Text
	Message *Value
}

var workflowKeys = sync.OnceValue(func() table[Workflow] {
	type W = Workflow
	return table[W]{
		nameKey[W](),
		field("description", prose(), func(w *W) *string { return &w.Description }, "What the workflow does, for lists and help."),
		field("command", command(), func(w *W) *[]string { return &w.Commands }, "The slash command that runs it, or false for none. By default /NAME."),
		field("params", params(), func(w *W) *Params { return &w.Params }, "Its inputs. Each becomes a flag."),
		field("require", listOf(requirement()), func(w *W) *[]Requirement { return &w.Require }, "Conditions on the params, tested before anything runs."),
		field("stages", stages(), func(w *W) *[]*Stage { return &w.Stages }, "The steps. Unless it says otherwise, each waits for the one above it."),
		field("outputs", entries(), func(w *W) *[]Entry { return &w.Outputs }, "Templates that are evaluated and printed when the run ends."),
		field("phaseTimeoutMs", template("integer"), func(w *W) **Value { return &w.PhaseTimeoutMs }, "The default timeout of each agent, command and gate, in milliseconds."),
		field("handoff", listOf(handoff()), func(w *W) *[]*Handoff { return &w.Handoffs }, "Workflows to start and webhooks to call when the run ends."),
		field("isolation", placedWord("none", "worktree"), func(w *W) *Text { return &w.Isolation }, "Where the work is done: none, for the caller's checkout, or worktree, for a branch of its own."),
		field("base", textTemplate(), func(w *W) **Value { return &w.Base }, "The commit that the worktree starts from. By default, the caller's tree as it is."),
		field("loop", boolean(), func(w *W) *bool { return &w.Loop }, "Whether its runs are loops, which fleet loops lists and which leave the checkout to others while they wait."),
		field("budget", budget(), func(w *W) **Budget { return &w.Budget }, "What a run may spend before it waits."),
	}
})

func (r *reader) workflow(prompts promptFinder) Definition {
	head, body := r.document()
	if head == nil {
		return nil
	}
	w := &Workflow{File: r.file, Body: body, Commands: []string{""}}
	if workflowKeys().fill(r, "a workflow", head, w) {
		r.need(head, "a workflow", "stages")
	}
	if w.Base != nil && !w.Isolated() {
		r.Errorf(w.Base.Pos, `"base" needs "isolation: worktree"`)
	}
	w.Name = r.file.Name
	if w.Commands != nil && w.Commands[0] == "" {
		aliases := slices.DeleteFunc(w.Commands[1:], func(alias string) bool { return alias == w.Name })
		w.Commands = append([]string{w.Name}, aliases...)
	}
	r.attachSections(w)
	r.attachPromptFiles(w, prompts)
	return w
}

// Isolated reports whether the workflow works in a worktree of its own.
func (w *Workflow) Isolated() bool { return w.Isolation.Value == "worktree" }

// command reads a command's name, which is "" for the default, and its aliases.
func command() form[[]string] {
	type names struct {
		name    string
		aliases []string
	}
	word := form[string]{func(r *reader, e Entry) string { return r.commandName(r.text(e)) }, types("string")}
	keys := table[names]{
		field("name", word, func(n *names) *string { return &n.name }, "The command's name. By default, the workflow's."),
		field("aliases", listOf(word), func(n *names) *[]string { return &n.aliases }, "Further names for the command."),
	}
	return form[[]string]{func(r *reader, e Entry) []string {
		var n names
		switch {
		case e.Value.Literal == false:
			return nil
		case e.Value.Text != nil:
			n.name = word.read(r, e)
		case e.Value.Literal != true:
			keys.fill(r, "a command", e.Value, &n)
		}
		commands, seen := []string{n.name}, map[string]bool{n.name: true}
		for _, alias := range n.aliases {
			if !seen[alias] {
				commands, seen[alias] = append(commands, alias), true
			}
		}
		return commands
	}, func() *jsonschema.Schema { return anyOf(types("boolean", "string")(), keys.schema()) }}
}

// commandName reads the name of a command, with or without its slash.
func (r *reader) commandName(name Text) string {
	if name.Value = strings.TrimPrefix(name.Value, "/"); !r.checkName(name, "a command", definitionMarks) {
		return ""
	}
	return name.Value
}

func requirement() form[Requirement] {
	type R = Requirement
	keys := table[R]{
		field("check", text(), func(q *R) *Text { return &q.Check }, "An expression over the params that must be true."),
		field("message", textTemplate(), func(q *R) **Value { return &q.Message }, "What to tell the user if it is not."),
	}
	return form[R]{func(r *reader, e Entry) (q R) {
		if keys.fill(r, "a requirement", e.Value, &q) {
			r.need(e.Value, "a requirement", "check")
		}
		if !q.Check.present() {
			return R{}
		}
		return q
	}, func() *jsonschema.Schema { return keys.schema("check") }}
}
