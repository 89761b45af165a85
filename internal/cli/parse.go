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
		if args = append(args[1:], "--help"); strings.HasPrefix(args[0], "/") {
			return a.dispatch(args)
		}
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
		return a.misuse(args, err)
	}
	if err := a.open(a.flags); err != nil {
		return err
	}
	return a.runCommand(command)
}

// grammarFor returns the registry cut down to the command that the words begin with,
// since kong reflects on all that it is given. For any other words it is whole.
func grammarFor(words []string) any {
	for f := range reflect.TypeFor[commands]().Fields() {
		if len(words) > 0 && words[0] == cmp.Or(f.Tag.Get("name"), strings.ToLower(f.Name)) {
			return reflect.New(reflect.StructOf([]reflect.StructField{{Name: f.Name, Type: f.Type, Tag: f.Tag}})).Interface()
		}
	}
	return &commands{}
}
