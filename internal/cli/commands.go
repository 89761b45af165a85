package cli

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/runs"
)

// commands is the registry of commands. Each has a Run(*app) method.
type commands struct {
	Run     runCmd     `cmd:"" group:"Workflows" help:"Run a workflow. Also: fleet /NAME [params], fleet -p \"/NAME [params]\"."`
	Resume  resumeCmd  `cmd:"" group:"Workflows" help:"Carry on a run that was interrupted or is waiting."`
	Cancel  cancelCmd  `cmd:"" group:"Workflows" help:"End a run and all of its processes."`
	Approve approveCmd `cmd:"" group:"Workflows" help:"Say yes to a run that waits for a person."`
	Reject  rejectCmd  `cmd:"" group:"Workflows" help:"Say no to a run that waits for a person."`
	Runs    runsCmd    `cmd:"" group:"Workflows" help:"List this project's runs."`
	Show    showCmd    `cmd:"" group:"Workflows" help:"Describe a run."`
	Items   itemsCmd   `cmd:"" group:"Workflows" help:"List or reset the work items that intakes have given to runs."`
	Logs    logsCmd    `cmd:"" group:"Workflows" help:"Print what a run's commands and agents printed."`
	Diff    diffCmd    `cmd:"" group:"Workflows" help:"Print what a run, or a stage of it, changed."`
	Undo    undoCmd    `cmd:"" group:"Workflows" help:"Take a run's changes out of the working tree, and keep other edits."`
	Fork    forkCmd    `cmd:"" group:"Workflows" help:"Do a run again from one of its stages, in a new worktree."`

	Worktree worktreeCmd `cmd:"" group:"Workflows" help:"List and remove the worktrees that runs have left."`

	List  listCmd  `cmd:"" group:"Definitions" help:"List the definitions of every tier."`
	Check checkCmd `cmd:"" group:"Definitions" help:"Find the faults in definitions without running anything."`
	Allow allowCmd `cmd:"" group:"Definitions" help:"Review this project's definitions, and trust them as they are now."`

	New        newCmd        `cmd:"" group:"Definitions" help:"Write a small working definition to start from."`
	Test       testCmd       `cmd:"" group:"Definitions" help:"Run workflows' tests, with stubs in place of agents and commands."`
	Explain    explainCmd    `cmd:"" group:"Definitions" help:"Show a definition's origin, prompts, permissions and worst case."`
	Graph      graphCmd      `cmd:"" group:"Definitions" help:"Draw a workflow's stages and routes."`
	Schema     schemaCmd     `cmd:"" group:"Definitions" help:"Print the JSON Schemas of definitions and tests."`
	Completion completionCmd `cmd:"" group:"Definitions" help:"Print the script that gives a shell completion."`

	sessionCommands  `embed:"" group:"Conversation"`
	taskCommands     `embed:"" group:"Tasks and loops"`
	scheduleCommands `embed:"" group:"Schedules and servers"`
	webCommands      `embed:"" group:"Schedules and servers"`
	editorCommands   `embed:"" group:"Schedules and servers"`
	channelCommands  `embed:"" group:"Schedules and servers"`
	dispatchCommands `embed:"" group:"Standing agents"`
	monitorCommands  `embed:"" group:"Monitoring"`
	storeCommands    `embed:"" group:"Upkeep"`
	upkeepCommands   `embed:"" group:"Upkeep"`
	teamCommands     `embed:"" group:"Sharing"`
	settingsCommands `embed:"" group:"Settings"`
	mcpCommands      `embed:"" group:"Settings"`
}

// runArg is the first argument of the commands that act on a run.
type runArg struct {
	ID string `arg:"" name:"run" help:"A run's id, a unique prefix of one, or \"last\"."`
}

// parse runs any command but run. Those whose words are not all fleet's own skip the parser.
func (a *app) parse(args []string) error {
	switch args[0] {
	case "__complete":
		return a.completeLine(args[1:])
	case "--version":
		return a.ownCommand(append([]string{"version"}, args[1:]...))
	case "fork":
		if !slices.ContainsFunc(args, isHelp) {
			return a.fork(args[1:])
		}
		args = []string{"fork", "--help"}
	case "schedule":
		if words, isAdd := a.cutScheduleAdd(args); isAdd {
			return a.addSchedule(words)
		}
	case "explain":
		rest, err := a.takeLeadingFlags(args[1:])
		if err != nil {
			return err
		} else if len(rest) > 0 && !strings.HasPrefix(rest[0], "-") {
			return a.explain(rest[0], rest[1:])
		}
		args = append(args[:1:1], rest[:min(len(rest), 1)]...)
	}
	if program := dropIn(args[0]); program != "" {
		return a.runDropIn(program, args)
	}
	flags, args, err := config.SplitFlags(args)
	if err != nil {
		return runs.Usage(err)
	}
	a.flags = append(a.flags, flags...)
	if len(args) > 0 && args[0] == "help" {
		args = append(args[1:], "--help")
	}
	if a.printTopic(args) {
		return errHelped
	}
	helped := false
	parser, err := kong.New(grammarFor(args),
		kong.Name("fleet"),
		kong.Writers(a.stdout, a.stderr),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Exit(func(int) { helped = true }),
	)
	if err != nil {
		return err
	}
	command, err := parser.Parse(args)
	if helped {
		pointToSettings(a.stdout)
		return errHelped
	} else if err != nil {
		return usagef("%v\nsee fleet --help", err)
	}
	if err := a.open(a.flags); err != nil {
		return err
	}
	return a.runCommand(command)
}

// grammarFor returns the registry cut down to the command that the words begin with,
// since kong reflects on all that it is given. For any other words it is whole.
func grammarFor(words []string) any {
	for _, f := range reflect.VisibleFields(reflect.TypeFor[commands]()) {
		if len(words) > 0 && !f.Anonymous && words[0] == cmp.Or(f.Tag.Get("name"), strings.ToLower(f.Name)) {
			return reflect.New(reflect.StructOf([]reflect.StructField{{Name: f.Name, Type: f.Type, Tag: f.Tag}})).Interface()
		}
	}
	return &commands{}
}
