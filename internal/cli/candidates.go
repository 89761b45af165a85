package cli

import (
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/complete"
	"github.com/fleet/fleet/internal/config"
)

type candidates = []complete.Candidate

// A slot is a flag or an argument that a command line may have.
type slot struct {
	flag, short, help string
	values            func() candidates // nil for a switch
	repeats           bool
}

// A syntax is what may be typed next.
type syntax struct{ flags, args []slot }

// candidates returns the words that could follow some others. Word is what has been typed of the next.
func (a *app) candidates(before []string, word string) (candidates, error) {
	selecting, _, _ := config.SplitFlags(before[:max(len(before)-1, 0)])
	if whole, _, err := config.SplitFlags(before); err == nil { // else the last is a flag that waits for its value
		selecting = whole
	}
	if err := a.open(slices.DeleteFunc(selecting, func(f config.Flag) bool { return !f.Setting.Selects })); err != nil {
		return nil, err
	}
	parser, err := kong.New(&commands{})
	if err != nil {
		return nil, err
	}
	s := syntax{flags: a.settingSlots(), args: []slot{{values: func() candidates { return a.commandWords(parser.Model.Children) }}}}
	var positional []string
	for i := 0; i < len(before); i++ {
		if f := s.flag(before[i]); f != nil && f.values != nil {
			if i++; i == len(before) {
				return f.values(), nil
			}
		} else if !strings.HasPrefix(before[i], "-") {
			positional = append(positional, before[i])
			a.advance(&s, parser.Model.Children, positional)
		}
	}
	return s.next(word), nil
}

func (s *syntax) flag(word string) *slot {
	if i := slices.IndexFunc(s.flags, func(f slot) bool { return word == "--"+f.flag || f.short != "" && word == "-"+f.short }); i >= 0 {
		return &s.flags[i]
	}
	return nil
}

func (s *syntax) next(word string) (found candidates) {
	name, _, hasValue := strings.Cut(word, "=")
	if f := s.flag(name); hasValue && f != nil && f.values != nil {
		for _, c := range f.values() {
			found = append(found, complete.Candidate{Word: name + "=" + c.Word, Help: c.Help})
		}
		return found
	}
	if !strings.HasPrefix(word, "-") && len(s.args) > 0 {
		return s.args[0].values()
	}
	for _, f := range s.flags {
		found = append(found, complete.Candidate{Word: "--" + f.flag, Help: f.help})
	}
	return found
}

// advance moves past the last of the words that are not flags.
func (a *app) advance(s *syntax, all []*kong.Node, words []string) {
	if len(s.args) > 0 && !s.args[0].repeats {
		s.args = s.args[1:]
	}
	last := words[len(words)-1]
	switch {
	case len(words) == 1 && strings.HasPrefix(last, "/"), len(words) == 2 && (words[0] == "run" || words[0] == "explain"):
		s.args = nil
		if w, _ := a.host.Workflow(a.host.Catalog, last); w != nil { // a broken one has what could be read
			s.addParams(w.Params)
		}
	case len(words) == 1:
		if i := slices.IndexFunc(all, func(n *kong.Node) bool { return n.Name == last }); i >= 0 {
			a.addCommand(s, all[i])
		}
	}
}

func (a *app) addCommand(s *syntax, command *kong.Node) {
	for _, f := range command.Flags {
		own := slot{flag: f.Name, help: f.Help}
		if f.Short != 0 {
			own.short = string(f.Short)
		}
		if !f.IsBool() {
			own.values = a.valuesOf(f.Name, f.Enum)
		}
		s.flags = append(s.flags, own)
	}
	for _, arg := range command.Positional {
		s.args = append(s.args, slot{values: a.valuesOf(arg.Name, arg.Enum), repeats: arg.IsSlice()})
	}
}

// addParams puts a workflow's params ahead of fleet's own flags, which they win over.
func (s *syntax) addParams(params definitions.Params) {
	var flags []slot
	for _, p := range params {
		var choices []string
		for _, choice := range p.Enum {
			choices = append(choices, value.Text(choice))
		}
		own := slot{flag: p.Name.Value, help: p.Description, values: plainWords(choices...), repeats: p.Type == "list"}
		if p.Positional {
			s.args = append(s.args, own)
		}
		if p.Type == "bool" {
			own.values = nil
		}
		flags = append(flags, own)
	}
	s.flags = append(flags, s.flags...)
}

func (a *app) settingSlots() []slot {
	slots := []slot{{flag: "help", help: "Show help."}}
	for _, setting := range config.Settings {
		own := slot{flag: setting.Flag, short: setting.Short, help: setting.Help}
		if setting.Value != "" {
			own.values = a.valuesOf(setting.Flag, strings.Join(setting.Choices, ","))
		}
		if setting.Flag != "" {
			slots = append(slots, own)
		}
	}
	return slots
}
