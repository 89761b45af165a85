package channel

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/coordinator"
)

// A Reach says how much a request can do.
type Reach int

// The reaches, least first.
const (
	Talks Reach = iota // a prompt, or a command that only reads
	Acts               // it starts, steers or stops work
	Risks              // it needs a security confirmation
)

// A form is a command that may come from afar. Any that is not listed is refused.
type form struct {
	command string
	reach   Reach
	flags   string // all that it may have
	bare    bool   // a word after it would be a subcommand
}

var sessionForms = []form{
	{command: "status"}, {command: "workers"}, {command: "stats"}, {command: "sessions"}, {command: "help"},
	{command: "ask", reach: Acts}, {command: "send", reach: Acts}, {command: "stop", reach: Acts},
	{command: "crew", reach: Acts}, {command: "effort", reach: Acts},
}

var fleetForms = []form{
	{command: "status"},
	{command: "runs", flags: "--all --limit -n"},
	{command: "show"},
	{command: "logs"},
	{command: "diff", flags: "--stat"},
	{command: "list", flags: "--all"},
	{command: "tasks", bare: true},
	{command: "loops stop", reach: Acts},
	{command: "loops", bare: true},
	{command: "cancel", reach: Acts},
	{command: "resume", reach: Acts},
	{command: "reject", reach: Acts, flags: "--stage --comment"},
	{command: "approve", reach: Risks, flags: "--stage --comment --choice"},
	{command: "undo", reach: Risks, flags: "--redo"},
}

// Judge returns the reach of a prompt or slash command, or why it may not come from afar.
func Judge(s Session, text string) (Reach, error) {
	name, rest := coordinator.CommandOf(text)
	if name == "" {
		return Talks, nil
	} else if i := slices.IndexFunc(sessionForms, func(f form) bool { return f.command == name }); i >= 0 {
		return sessionForms[i].reach, nil
	} else if coordinator.IsCommand(name) {
		return 0, notRemote("/" + name)
	}
	words, err := wordsOf(name, rest)
	if err != nil {
		return 0, err
	}
	def, err := s.Workflow(name)
	if err != nil {
		return 0, err
	} else if def != nil {
		return judgeParams(def.Params, words[1:])
	}
	return judgeFleets(words)
}

func wordsOf(name, rest string) ([]string, error) {
	words, err := shellquote.Split(rest)
	if err != nil {
		return nil, fmt.Errorf("/%s: %w", name, err)
	}
	return append([]string{name}, words...), nil
}

func notRemote(what string) error {
	return fmt.Errorf("%s is refused: it works only at fleet's own computer", what)
}

func judgeFleets(words []string) (Reach, error) {
	for _, f := range fleetForms {
		command := strings.Fields(f.command)
		if len(words) < len(command) || !slices.Equal(words[:len(command)], command) {
			continue
		}
		for _, word := range words[len(command):] {
			flag, _, _ := strings.Cut(word, "=")
			if f.bare || strings.HasPrefix(word, "-") && !slices.Contains(strings.Fields(f.flags), flag) {
				return 0, notRemote("/" + f.command + " " + flag)
			}
		}
		return f.reach, nil
	}
	return 0, notRemote("/" + words[0])
}

// judgeParams refuses fleet's own flags, even where a param has the name. One that is named, and is
// neither a number nor one of a list, may be a shell command though its author has not marked it.
func judgeParams(params definitions.Params, words []string) (Reach, error) {
	reach := Acts
	if len(words) > 0 && slices.ContainsFunc(params, func(p *definitions.Param) bool { return p.Positional && p.PersonOnly }) {
		reach = Risks
	}
	for _, word := range words {
		flag, _, _ := strings.Cut(word, "=")
		isTame := func(p *definitions.Param) bool {
			return plan.Key(flag) == "__"+p.Key() && !p.PersonOnly && (p.Type == "int" || p.Type == "number" || len(p.Enum) > 0)
		}
		if setting, _, _ := config.CutFlag([]string{word, "value"}); setting != nil {
			return 0, notRemote(flag)
		} else if strings.HasPrefix(word, "-") && word != "--help" && !slices.ContainsFunc(params, isTame) {
			reach = Risks
		}
	}
	return reach, nil
}

func fleetCommands() string {
	var names []string
	for _, f := range fleetForms {
		names = append(names, "/"+f.command)
	}
	return strings.Join(names, ", ")
}
