package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
	"github.com/kballard/go-shellquote"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/coordinator"
	"github.com/fleet/fleet/internal/runs"
)

// converse runs a command line that has no command: a session, or -p.
func (a *app) converse(args []string) error {
	line, err := parseSessionLine(args, func(name string) bool { return name == "prompt" })
	if name, _ := coordinator.CommandOf(line.given["prompt"]); err == nil && name != "" && len(line.given) > 1 {
		line, err = parseSessionLine(args, a.paramsOf("/"+name, line.flags))
	}
	if err != nil {
		return err
	}
	a.flags = append(a.flags, line.flags...)
	text := line.given["prompt"]
	if !line.has("prompt") {
		return a.session(line, "")
	} else if strings.TrimSpace(text) == "" {
		return usagef("-p needs a prompt or a /command")
	}
	return a.limited(func() error {
		name, _ := coordinator.CommandOf(text)
		if name != "" && len(line.given) == 1 && (!coordinator.IsCommand(name) || a.hasWorkflow("/"+name)) {
			words, err := shellquote.Split(text) // as a shell would, with nothing expanded
			if err != nil {
				return usagef("-p: %v", err)
			}
			return a.dispatch(append(words, line.others...))
		}
		return a.session(line, text)
	})
}

// lookUp finds a workflow without a word about the settings, which the command that follows will have.
func (a *app) lookUp(command string, flags []config.Flag) *definitions.Workflow {
	quiet := app{words: []string{"doctor"}}
	if quiet.openWith(slices.Concat(a.flags, flags)) != nil {
		return nil
	}
	w, _ := quiet.host.Workflow(quiet.host.Catalog, command)
	return w
}

func (a *app) hasWorkflow(command string) bool { return a.lookUp(command, nil) != nil }

func (a *app) paramsOf(command string, flags []config.Flag) func(name string) bool {
	w := a.lookUp(command, flags)
	return func(name string) bool {
		return w != nil && slices.ContainsFunc(w.Params, func(p *definitions.Param) bool { return p.Key() == plan.Key(name) })
	}
}

// limited holds -p to its timeout.
func (a *app) limited(work func() error) error {
	c, _, _ := config.Load(a.flags, os.Getenv) // work reports what is wrong with them
	if c == nil || c.Session.SingleShotTimeout == 0 {
		return work()
	}
	ctx, cancel := context.WithTimeout(a.ctx, c.Session.SingleShotTimeout)
	defer cancel()
	a.ctx = ctx
	err := work()
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return errors.New("-p was interrupted at its timeout of " + c.Session.SingleShotTimeout.String())
	}
	return err
}

// slashCommand runs /NAME: a workflow, else one of a session's commands, else one of fleet's.
func (a *app) slashCommand(args []string) error {
	name, flags := args[0][1:], a.flags
	err := a.runWorkflow(args[0], args[1:])
	if missing, ok := errors.AsType[*definitions.NotFoundError](err); !ok || !missing.Command {
		return err
	}
	switch a.flags = flags; {
	case coordinator.IsCommand(name):
		line, err := parseSessionLine(args[1:], func(name string) bool { return name == "prompt" })
		if a.flags = append(a.flags, line.flags...); err != nil {
			return err
		}
		return a.session(line, args[0])
	case slices.ContainsFunc(fleetCommands(), func(c coordinator.Command) bool { return c.Name == name }):
		return a.dispatch(append([]string{name}, args[1:]...))
	}
	return cmp.Or(runs.Usage(config.RefuseCommand(name)), err)
}

func fleetCommands() (list []coordinator.Command) {
	for _, node := range kong.Must(&commands{}).Model.Children {
		if !node.Hidden {
			list = append(list, coordinator.Command{Name: node.Name, Help: node.Help})
		}
	}
	return list
}

// session opens a session, and shows it, or else does text in it.
func (a *app) session(line sessionLine, text string) error {
	text, err := a.finishCommand(text, line.others)
	if err == nil {
		err = cmp.Or(a.open(a.flags), checkAlone(line, text))
	}
	if err == nil {
		err = a.checkChannels(line, text)
	}
	if err != nil {
		return err
	}
	shown := text == "" && a.onTerminal() && !a.wantsJSON()
	o := coordinator.Options{Name: line.given["name"], Alone: line.has("no-coordinator"), Once: !shown && !a.isSteered(), Commands: fleetCommands()}
	o.Look, o.Reach = o.Name == "" && coordinator.Looks(text), o.Name == "" && coordinator.Reaches(text)
	if line.has("resume") || line.has("resume-all") {
		if o.Resume, err = a.chooseSession(line, shown); err != nil {
			return err
		}
	} else if text == "" && o.Once {
		return usagef(`a conversation needs a terminal; without one, give a prompt with -p "TEXT"`)
	}
	if err := a.joinTeam(); err != nil {
		return err
	}
	o.Host, o.Flags, o.Complete = a.host, a.flags, a.completer()
	s, end, err := a.openSession(o)
	switch {
	case err != nil:
		return err
	case o.Once:
		return cmp.Or(a.doOnce(s, text), end())
	case !shown:
		return a.holdSession(s, end)
	}
	return cmp.Or(a.showSession(s), end())
}

func (a *app) onTerminal() bool {
	return isTerminal(a.stdin) && isTerminal(a.stdout) && os.Getenv("TERM") != "dumb"
}

// checkAlone refuses --no-coordinator where there is no prompt to take, and no session by name that could take one later.
func checkAlone(line sessionLine, text string) error {
	if name, _ := coordinator.CommandOf(text); name != "" && line.has("no-coordinator") && !line.has("name") && !line.has("resume") && !line.has("resume-all") {
		return usagef("--no-coordinator has no effect on /%s; it decides who takes a prompt", name)
	}
	return nil
}

// finishCommand adds the rest of the command line to a command, and takes the settings from the end of one of a session's.
func (a *app) finishCommand(text string, others []string) (string, error) {
	name, rest := coordinator.CommandOf(text)
	switch {
	case (isHelp(rest) || slices.ContainsFunc(others, isHelp)) && (name == "" || coordinator.IsCommand(name)):
		return "", a.parse([]string{"--help"})
	case name == "" && len(others) > 0:
		return "", cmp.Or(runs.Usage(config.RefuseFlag(others[0])), usagef(`unexpected %q; a prompt goes in quotes, after -p`, others[0]))
	case !coordinator.IsCommand(name):
		return strings.TrimSuffix(text+" "+shellquote.Join(others...), " "), nil
	}
	if before, found := strings.CutSuffix(strings.TrimSpace(text), " --json"); found {
		flags, _, _ := config.SplitFlags([]string{"--json"})
		text, a.flags = before, append(a.flags, flags...)
	}
	return strings.Join(append([]string{text}, others...), " "), nil
}

// chooseSession returns the id of the session to resume. It moves to that session's project.
func (a *app) chooseSession(line sessionLine, shown bool) (string, error) {
	name, all := line.given["resume"], line.has("resume-all")
	if list, err := coordinator.List(a.host, all); err == nil && all && shown && name == "" && len(list) > 0 {
		if name, err = a.pickSession(list); err != nil {
			return "", err
		}
	}
	info, err := coordinator.Find(a.host, cmp.Or(name, "last"), all)
	if err != nil || info.Workspace == a.host.Workspace() {
		return info.ID, err
	}
	if err := errors.Join(os.Chdir(info.Workspace), a.host.Close()); err != nil {
		return "", err
	}
	return info.ID, a.openWith(a.flags)
}

// completer completes as the shell's completion does, in an app of its own.
func (a *app) completer() func([]string, string) candidates {
	return func(before []string, word string) candidates {
		quiet := app{words: []string{"doctor"}}
		var words []string
		for _, f := range a.flags {
			words = append(words, f.String())
		}
		found, _ := quiet.candidates(append(words, before...), word) // running the command says what is wrong
		if quiet.host != nil {
			_ = quiet.host.Close()
		}
		return found
	}
}
