package cli

import (
	"slices"
	"strings"

	"github.com/alecthomas/kong"
	"github.com/kballard/go-shellquote"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/runs"
)

// parseScheduleAdd also opens the host. Where a param has the name of one of the command's flags, it is the param.
func (a *app) parseScheduleAdd(words []string) (*scheduleAddCmd, error) {
	var own, positional []string
	for len(words) > 0 && len(positional) < 2 {
		if n := ownWords(words); n > 0 {
			own, words = append(own, words[:n]...), words[n:]
		} else if flag, rest, err := config.CutFlag(words); err != nil {
			return nil, runs.Usage(err)
		} else if flag != nil {
			a.flags, words = append(a.flags, *flag), rest
		} else {
			positional, words = append(positional, words[0]), words[1:]
		}
	}
	var params []string
	if len(positional) == 2 {
		if first, _, spaced := strings.Cut(positional[1], " "); spaced && strings.HasPrefix(first, "/") && !runs.IsPath(first) && !strings.HasSuffix(positional[1], ".md") {
			line, err := shellquote.Split(positional[1]) // a whole command in quotes, as -p takes it
			if err != nil {
				return nil, runs.Usage(err)
			}
			positional[1], words = line[0], append(line[1:], words...)
		}
		more, rest, err := a.sortTargetWords(positional[1], words)
		if err != nil {
			return nil, err
		}
		own, params = append(own, more...), rest
	}
	c := &scheduleAddCmd{}
	parser, err := kong.New(c)
	if err != nil {
		return nil, err
	}
	if _, err := parser.Parse(append(own, positional...)); err != nil {
		return nil, usagef("%v\nsee fleet schedule add --help", err)
	}
	if c.Params = params; c.Name != "" && (c.Name != scheduleID(c.Name) || len(c.Name) > 64) {
		return nil, usagef("--name takes up to 64 letters, digits, - and _, and begins with a letter or digit")
	}
	return c, nil
}

// ownWords counts the words at the front that make up one of scheduleAddCmd's flags.
func ownWords(words []string) int {
	switch flag, _, joined := strings.Cut(words[0], "="); {
	case !slices.Contains([]string{"--name", "--tz", "--overlap", "--catch-up"}, flag):
		return 0
	case joined:
		return 1
	}
	return min(2, len(words))
}

// forAddOnly reports whether a flag is spent on adding a schedule. Trust in a
// team is recorded then; given at each fire, it would accept any other team.
func forAddOnly(f config.Flag) bool {
	return slices.Contains([]string{"json", "detach", "trust-team"}, f.Setting.Flag)
}

// sortTargetWords parts the words after a target into the schedule's own flags, and those for each run.
func (a *app) sortTargetWords(target string, words []string) (own, kept []string, err error) {
	if err := a.openFor(target, words); err != nil {
		return nil, nil, err
	}
	var params definitions.Params
	if w, _ := a.host.Workflow(a.host.Catalog, target); w != nil { // trying it says what is wrong
		params = w.Params
	}
	for len(words) > 0 && words[0] != "--" {
		p, _, rest, _ := cutParam(params, words)
		flag, afterFlag, _ := config.CutFlag(words)
		switch n := ownWords(words); {
		case p != nil:
			kept, words = append(kept, words[:len(words)-len(rest)]...), rest
		case n > 0:
			own, words = append(own, words[:n]...), words[n:]
		case flag != nil && forAddOnly(*flag):
			a.flags, words = append(a.flags, *flag), afterFlag
		default:
			kept, words = append(kept, words[0]), words[1:]
		}
	}
	return own, append(kept, words...), nil
}
