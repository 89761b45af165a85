package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/runs"
)

// A sessionFlag is no setting, since other commands and workflows have flags of these names.
type sessionFlag struct{ name, value, help string }

var sessionFlags = []sessionFlag{
	{"prompt", "TEXT", "Take one prompt or /command, wait for the work that it starts, and exit. Also -p."},
	{"name", "LABEL", "Name the session."},
	{"resume", "[SESSION]", "Carry on a session, by its id or name; by default this project's latest."},
	{"resume-all", "", "Likewise among the sessions of every project, with a list to pick from at a terminal."},
	{"no-coordinator", "", "Talk to one agent that does the work itself."},
}

// A sessionLine is a command line that begins with one of the sessionFlags.
type sessionLine struct {
	given  map[string]string
	flags  []config.Flag
	others []string
}

func (l sessionLine) has(name string) bool { _, given := l.given[name]; return given }

// cutSessionFlag takes one of the sessionFlags from the front of args, if one is there.
func cutSessionFlag(args []string) (flag *sessionFlag, value string, rest []string, err error) {
	word, value, joined := strings.Cut(args[0], "=")
	i := slices.IndexFunc(sessionFlags, func(f sessionFlag) bool { return word == "--"+f.name || word == "-p" && f.name == "prompt" })
	if i < 0 {
		return nil, "", args, nil
	}
	switch flag, rest = &sessionFlags[i], args[1:]; {
	case joined && flag.value == "":
		err = usagef("%s takes no value", word)
	case joined, flag.value == "":
	case len(rest) > 0 && (flag.name == "prompt" || !strings.HasPrefix(rest[0], "-")):
		value, rest = rest[0], rest[1:]
	case flag.name != "resume":
		err = usagef("%s needs a value: %[1]s %s", word, flag.value)
	}
	return flag, value, rest, err
}

// parseSessionLine leaves among the others a flag for which isParam is true.
func parseSessionLine(args []string, isParam func(name string) bool) (l sessionLine, err error) {
	l.given = map[string]string{}
	for len(args) > 0 && args[0] != "--" {
		flag, value, rest, err := cutSessionFlag(args)
		var setting *config.Flag
		if flag == nil {
			setting, rest, err = config.CutFlag(args)
		}
		switch {
		case flag != nil && (flag.name != "prompt" || l.has("prompt")) && isParam(flag.name):
			l.others = append(l.others, args[:len(args)-len(rest)]...)
		case err != nil:
			return l, runs.Usage(err)
		case flag != nil && l.has(flag.name):
			return l, usagef("--%s is given twice", flag.name)
		case flag != nil:
			l.given[flag.name] = value
		case setting != nil:
			l.flags = append(l.flags, *setting)
		default:
			l.others, rest = append(l.others, args[0]), args[1:]
		}
		args = rest
	}
	l.others = append(l.others, args...)
	return l, nil
}

func printSessionFlags(out io.Writer) {
	fmt.Fprintln(out, "\nFlags of a conversation, which fleet opens when it is given no command:")
	t := newTable(out)
	for _, f := range sessionFlags {
		t.row(strings.TrimRight("      --"+f.name+" "+f.value, " "), f.help)
	}
	t.flush()
}
