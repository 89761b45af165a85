package coordinator

import (
	"slices"
	"strings"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/internal/complete"
)

// Commands lists the slash commands: the session's own, then workflows, then fleet's.
func (s *Session) Commands() (commands []Command) {
	add := func(c Command) {
		if !slices.ContainsFunc(commands, func(other Command) bool { return other.Name == c.Name }) {
			commands = append(commands, Command{c.Name, c.Args, s.safe(c.Help)})
		}
	}
	for _, own := range ownCommands() {
		add(own.Command)
	}
	if h, err := s.host(""); err == nil { // else only fleet's can run
		crew, _ := crewOf(h)
		for _, route := range crew.Workflows {
			add(Command{Name: route.Command, Help: "The crew's " + route.Workflow.Value + "."})
		}
		for _, l := range h.Catalog.List(definitions.KindWorkflow) {
			for _, name := range l.Commands {
				if l.File.Trusted || !s.isFleets(name) {
					add(Command{name, s.safe(synopsis(l.Definition)), l.Description})
				}
			}
		}
	}
	for _, c := range s.options.Commands {
		add(c)
	}
	return commands
}

// synopsis lists a workflow's params, with those that may be left out in brackets.
func synopsis(definition any) string {
	w, ok := definition.(*definitions.Workflow)
	if !ok || w == nil {
		return ""
	}
	var words []string
	for _, p := range w.Params {
		word := "--" + p.Name.Value
		if p.Positional {
			word = strings.ToUpper(p.Name.Value)
		}
		if !p.Required {
			word = "[" + word + "]"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

// Complete returns the words that could replace the last word of a slash command.
func (s *Session) Complete(text string) (found []complete.Candidate) {
	line := complete.Parse("fleet " + text)
	name, _ := CommandOf(text)
	switch own := ownCommandNamed(name); {
	case !strings.HasPrefix(text, "/"):
	case len(line.Before) == 0:
		for _, c := range s.Commands() {
			found = append(found, complete.Candidate{Word: "/" + c.Name, Help: c.Help})
		}
	case own != nil && own.first != nil && len(line.Before) == 1:
		for _, word := range own.first(s) {
			found = append(found, complete.Candidate{Word: word})
		}
	case own == nil && s.options.Complete != nil:
		if h, err := s.host(""); err == nil {
			if def, _ := s.workflowFor(h, name); def == nil {
				line.Before[0] = name
			}
			found = s.options.Complete(line.Before, line.Word)
		}
	}
	return slices.DeleteFunc(found, func(c complete.Candidate) bool { return !strings.HasPrefix(c.Word, line.Word) })
}
