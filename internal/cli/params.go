package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/suggest"
)

// A paramLine is what follows a workflow's name on the command line.
type paramLine struct {
	params map[string]any
	flags  []config.Flag
	help   bool
}

// parseParams reads a workflow's params, and fleet's own flags among them.
// Where both have one name, it is the param.
func parseParams(params definitions.Params, words []string) (line paramLine, err error) {
	given := map[*definitions.Param][]string{}
	var positional []string
	for len(words) > 0 {
		word := words[0]
		_, notNumber := strconv.ParseFloat(word, 64)
		p, text, rest, err := cutParam(params, words)
		switch {
		case err != nil:
			return line, err
		case p != nil:
			given[p], words = append(given[p], text), rest
		case word == "--":
			positional, words = append(positional, words[1:]...), nil
		case isHelp(word):
			return paramLine{help: true}, nil
		case !strings.HasPrefix(word, "-") || word == "-" || notNumber == nil:
			positional, words = append(positional, word), words[1:]
		default:
			flag, rest, err := config.CutFlag(words)
			if err != nil {
				return line, err
			} else if flag == nil {
				return line, cmp.Or(refuseForeignFlag(word), unknownFlag(params, word))
			}
			line.flags, words = append(line.flags, *flag), rest
		}
	}
	line.params, err = convert(params, given, positional)
	return line, err
}

// cutParam takes --name value, --name=value, --switch or --no-switch from the front of words.
func cutParam(params definitions.Params, words []string) (_ *definitions.Param, text string, rest []string, err error) {
	flag, text, hasText := strings.Cut(words[0], "=")
	for _, p := range params {
		switch key := plan.Key(flag); {
		case !strings.HasPrefix(flag, "--"):
		case key == "__no_"+p.Key() && p.Type == "bool" && !hasText:
			return p, "false", words[1:], nil
		case key != "__"+p.Key():
		case hasText:
			return p, text, words[1:], nil
		case p.Type == "bool" && len(words) > 1 && (words[1] == "true" || words[1] == "false"):
			return p, words[1], words[2:], nil
		case p.Type == "bool":
			return p, "true", words[1:], nil
		case len(words) < 2 || strings.HasPrefix(words[1], "--") && !strings.ContainsAny(words[1], " \n"):
			return nil, "", nil, fmt.Errorf("%s needs a value; write one that starts with -- as %[1]s=VALUE", flag)
		default:
			return p, words[1], words[2:], nil
		}
	}
	return nil, "", words, nil
}

func unknownFlag(params definitions.Params, word string) error {
	var known []string
	for _, p := range params {
		known = append(known, "--"+p.Name.Value)
	}
	for _, s := range config.Settings {
		if s.Flag != "" {
			known = append(known, "--"+s.Flag)
		}
	}
	flag, _, _ := strings.Cut(word, "=")
	return fmt.Errorf("unknown flag %s%s", flag, suggest.Hint(flag, known))
}

// convert deals the positional words out, and parses every param. A list takes
// all the words that are left, and so does a string that no positional param follows.
func convert(params definitions.Params, given map[*definitions.Param][]string, positional []string) (_ map[string]any, err error) {
	values := map[string]any{}
	for i, p := range params {
		words := given[p]
		if p.Positional && words == nil && len(positional) > 0 {
			n := 1
			if p.Type == "list" {
				n = len(positional)
			} else if p.Type == "string" && !slices.ContainsFunc(params[i+1:], func(later *definitions.Param) bool { return later.Positional }) {
				positional = []string{strings.Join(positional, " ")}
			}
			words, positional = positional[:n], positional[n:]
		}
		if words != nil {
			if values[p.Key()], err = p.Parse(words); err != nil {
				return nil, err
			}
		}
	}
	if len(positional) > 0 {
		return nil, fmt.Errorf("unexpected argument %q", positional[0])
	}
	return values, nil
}

func (a *app) printWorkflowHelp(target string, w *definitions.Workflow) {
	usage := "fleet run " + target
	if strings.HasPrefix(target, "/") {
		usage = "fleet " + target
	}
	for _, p := range w.Params {
		if name := strings.ToUpper(p.Name.Value); p.Positional && p.Required {
			usage += " " + name
		} else if p.Positional {
			usage += " [" + name + "]"
		}
	}
	a.printf("Usage: %s [flags]", usage)
	if w.Description != "" {
		a.printf("\n%s", w.Description)
	}
	if len(w.Params) > 0 {
		a.printf("\nParams:")
	}
	t := newTable(a.stdout)
	for _, p := range w.Params {
		flag := "--" + p.Name.Value
		if p.Type != "bool" {
			flag += " " + strings.ToUpper(p.Type)
		}
		t.row("      "+flag, strings.TrimSpace(p.Description+" "+constraints(p)))
	}
	t.flush()
	pointToSettings(a.stdout)
}

func constraints(p *definitions.Param) string {
	var notes []string
	if p.Required {
		notes = append(notes, "required")
	}
	if len(p.Enum) > 0 {
		notes = append(notes, "one of "+value.Text(p.Enum))
	}
	if p.Min != nil {
		notes = append(notes, fmt.Sprint("at least ", *p.Min))
	}
	if p.Max != nil {
		notes = append(notes, fmt.Sprint("at most ", *p.Max))
	}
	if !slices.Contains([]string{"", "false"}, value.Text(p.Default)) {
		notes = append(notes, "default "+value.Text(p.Default))
	}
	if notes == nil {
		return ""
	}
	return "(" + strings.Join(notes, "; ") + ")"
}
