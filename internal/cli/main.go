// Package cli is fleet's command line, with a file for each command. Results go
// to stdout and progress to stderr.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/coordinator"
	"github.com/fleet/fleet/internal/launch"
	"github.com/fleet/fleet/internal/runs"
)

// Main runs a command line and returns the exit code.
func Main(args []string) int { return MainWith(args, nil) }

// MainWith is Main for a program whose runs a Service keeps.
func MainWith(args []string, dial Dial) int {
	interrupts := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		interrupts = append(interrupts, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), interrupts...)
	defer stop()
	a := &app{ctx: ctx, began: time.Now(), stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, dial: dial}
	os.Stdout = os.Stderr // what a library prints must not get into the result
	config.AnchorPaths()
	a.relayed, args = launch.Relayed(args)
	a.launched, a.args = launch.Accept(args, a.stdout)
	err := a.dispatch(a.args)
	if a.host != nil {
		if closing := a.host.Close(); err == nil {
			err = closing
		}
	}
	return a.exit(err)
}

// dispatch sends a workflow's command line to the run command, which alone
// knows its params, and every other to the parser.
func (a *app) dispatch(args []string) (err error) {
	if args, err = a.takeLeadingFlags(args); err != nil {
		return err
	}
	switch {
	case len(args) == 0 && (a.onTerminal() || slices.ContainsFunc(a.flags, isChannelFlag)):
		return a.converse(nil)
	case len(args) == 0:
		if len(a.flags) > 0 { // they may be refused, as a bare --yolo is
			if err := a.open(a.flags); err != nil {
				return err
			}
		}
		return a.parse([]string{"--help"})
	case strings.HasPrefix(args[0], "/") && coordinator.IsReserved(args[0][1:]):
		return a.ownCommand(append([]string{args[0][1:]}, args[1:]...))
	case strings.HasPrefix(args[0], "/"):
		return a.slashCommand(args)
	case args[0] == "run":
		rest, err := a.takeLeadingFlags(args[1:])
		switch {
		case err != nil:
			return err
		case len(rest) > 0 && isHelp(rest[0]):
			return a.parse([]string{"run", "--help"})
		case len(rest) == 0 || strings.HasPrefix(rest[0], "-"):
			return a.runWorkflow("", rest)
		}
		return a.runWorkflow(rest[0], rest[1:])
	}
	if flag, _, _, _ := cutSessionFlag(args); flag != nil {
		return a.converse(args)
	} else if strings.Contains(args[0], " ") && !strings.HasPrefix(args[0], "-") {
		return usagef("%q is not a command; a prompt goes after -p", args[0])
	}
	return a.ownCommand(args)
}

// ownCommand runs any command but run.
func (a *app) ownCommand(args []string) error {
	_, a.words, _ = config.SplitFlags(args) // parse reports the error
	err := a.parse(args)
	if !is[runs.UsageError](err) || len(a.words) == 0 {
		return err
	}
	refusal := config.RefuseCommand(a.words[0]) // the words made no sense; there may be more to say of why
	for _, word := range a.words {
		if flag, _, _ := strings.Cut(word, "="); strings.HasPrefix(err.Error(), "unknown flag "+flag) {
			refusal = cmp.Or(refusal, refuseForeignFlag(word))
		}
	}
	return cmp.Or(runs.Usage(refusal), err)
}

func (a *app) takeLeadingFlags(args []string) ([]string, error) {
	for len(args) > 0 {
		flag, rest, err := config.CutFlag(args)
		if flag == nil {
			return args, runs.Usage(cmp.Or(err, config.RefuseFlag(args[0])))
		}
		a.flags, args = append(a.flags, *flag), rest
	}
	return nil, nil
}

func isHelp(word string) bool { return word == "--help" || word == "-h" }

func usagef(format string, args ...any) error { return runs.Usage(fmt.Errorf(format, args...)) }

// errHelped ends a command whose help has been printed.
var errHelped = errors.New("help was printed")
