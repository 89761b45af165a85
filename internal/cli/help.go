package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/fleet/fleet/internal/config"
)

const overview = `Runs coding-agent autopilots written in Markdown and YAML.

Usage:
  fleet run NAME|PATH [params]   Run a workflow. Also: fleet /NAME [params]
  fleet list                     See the workflows that there are
  fleet [-p TEXT]                Talk to the coordinator
  fleet COMMAND [flags]`

const moreHelp = `
More:
  fleet help COMMAND    One command. For a workflow: fleet /NAME --help
  fleet help commands   What each command does
  fleet help flags      The flags of every command, such as --json and --model`

// helpWidth is the room for names beside a group's title, on 80 columns.
const helpWidth = 54

// printTopic prints the help that is not of one command, if the words ask for that.
func (a *app) printTopic(words []string) bool {
	switch strings.Join(words, " ") {
	case "--help", "-h":
		fmt.Fprintln(a.stdout, overview)
		printCommandNames(a.stdout)
		fmt.Fprintln(a.stdout, moreHelp)
	case "commands --help":
		printCommands(a.stdout)
	case "flags --help":
		printSettings(a.stdout)
		printSessionFlags(a.stdout)
	default:
		return false
	}
	return true
}

// commandGroups returns the titles in the registry's order, and the commands under each.
func commandGroups() (titles []string, under map[string][]*kong.Node) {
	under = map[string][]*kong.Node{}
	for _, command := range kong.Must(&commands{}).Model.Children {
		if command.Hidden {
			continue
		}
		title := command.Group.Title
		if under[title] = append(under[title], command); !slices.Contains(titles, title) {
			titles = append(titles, title)
		}
	}
	return titles, under
}

func printCommandNames(out io.Writer) {
	fmt.Fprintln(out, "\nCommands:")
	t := newTable(out)
	titles, under := commandGroups()
	for _, title := range titles {
		var names []string
		for _, command := range under[title] {
			if len(strings.Join(names, " ")+" "+command.Name) > helpWidth {
				t.row("  "+title, strings.Join(names, " "))
				title, names = "", nil
			}
			names = append(names, command.Name)
		}
		t.row("  "+title, strings.Join(names, " "))
	}
	t.flush()
}

func printCommands(out io.Writer) {
	titles, under := commandGroups()
	for _, title := range titles {
		fmt.Fprintln(out, title)
		t := newTable(out)
		for _, command := range under[title] {
			t.row("  "+command.Name, command.Help)
		}
		t.flush()
		fmt.Fprintln(out)
	}
	fmt.Fprintln(out, "An executable named fleet-NAME on PATH is the command NAME.")
}

func pointToSettings(out io.Writer) {
	fmt.Fprintln(out, "\nFor the flags of every command, such as --json: fleet help flags")
}

func printSettings(out io.Writer) {
	fmt.Fprintln(out, "Flags of every command:")
	t := newTable(out)
	for _, s := range config.Settings {
		if s.Flag == "" {
			continue
		}
		short, flag := "    ", "--"+s.Flag
		if s.Short != "" {
			short = "-" + s.Short + ", "
		}
		if s.Negatable() {
			flag = "--[no-]" + s.Flag
		}
		t.row("  "+short+strings.TrimSpace(flag+" "+s.Value), s.Help)
	}
	t.flush()
}
