package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"golang.org/x/term"

	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/launch"
	"github.com/fleet/fleet/internal/redact"
	"github.com/fleet/fleet/internal/runs"
)

// An app is what every command is given.
type app struct {
	ctx                   context.Context
	stdin, stdout, stderr *os.File
	began                 time.Time
	flags                 []config.Flag
	words                 []string // of a command of fleet's own, without the settings
	host                  *runs.Host
	args                  []string              // the whole command line
	launched              *launch.Child         // if another fleet started this one
	relayed               bool                  // another fleet runs this one, and passes its own flags on
	onlyTry               func(*runs.Run) error // if set, it gets a new run in place of its being driven
	startsRun             bool                  // the command is run, or a /NAME that is a workflow
	dial                  Dial                  // nil in a program that reaches no Service itself
	service               Service
}

// open resolves the settings from all of a command's flags, and finds the definitions.
func (a *app) open(flags []config.Flag) error {
	if err := a.openWith(flags); err != nil {
		return err
	}
	for _, f := range flags {
		if f.Setting.Frozen && a.isCommand("resume", "approve", "reject") {
			a.notef("fleet: warning: --%s does not change the permissions that a run began with", f.Setting.Flag)
		}
	}
	return a.heedSettings()
}

// heedSettings does what the settings ask of every command, once all of its flags are known.
func (a *app) heedSettings() error {
	if err := a.checkYolo(); err != nil {
		return err
	}
	if err := a.heedChannels(); err != nil {
		return err
	}
	if err := a.refuseMisplaced(); err != nil {
		return err
	}
	if err := a.heedTemporal(); err != nil {
		return err
	}
	a.warnOfIdleFlags()
	return a.attendViewer()
}

// isCommand reports whether the command line begins with one of these commands.
func (a *app) isCommand(names ...string) bool {
	line := strings.Join(a.words, " ") + " "
	return slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(line, name+" ") })
}

func (a *app) checkYolo() error {
	warning, err := a.host.Config.CheckYolo()
	a.warnIgnored(warning)
	return runs.Usage(err)
}

func (a *app) warnIgnored(warnings ...error) {
	for _, w := range warnings {
		if w != nil {
			a.notef("fleet: warning: %v; it is ignored", w)
		}
	}
}

// openWith is open for the flags known so far. Broken settings stop every
// command but those that find and mend them.
func (a *app) openWith(flags []config.Flag) error {
	c, warnings, err := config.Load(flags, os.Getenv)
	if c == nil || err != nil && !a.isCommand("doctor", "config set", "config unset", "restore", "version") {
		return runs.Usage(err)
	}
	if a.host == nil && !a.isCommand("doctor") {
		a.warnIgnored(warnings...)
	}
	dir, err := os.Getwd()
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err == nil {
		a.host = runs.NewHost(c, dir, os.Environ())
		a.host.Warn = func(text string) { a.notef("fleet: warning: %s", text) }
		if a.launched != nil {
			a.host.Starter = a.launched.Starter
		}
	}
	return err
}

// printf writes a line of the result, and notef one of progress. Neither lets
// a terminal act on what it writes.
func (a *app) printf(format string, args ...any) { a.writeLine(a.stdout, format, args) }
func (a *app) notef(format string, args ...any)  { a.writeLine(a.stderr, format, args) }

func (a *app) writeLine(out io.Writer, format string, args []any) {
	text := redact.Printable(fmt.Sprintf(format, args...))
	if a.host != nil {
		text = a.host.Redactor.String(text)
	}
	fmt.Fprintln(out, strings.TrimSuffix(text, "\n"))
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// A table lines up columns of text.
type table struct{ w *tabwriter.Writer }

func newTable(out io.Writer) table { return table{tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)} }

func (t table) row(cells ...any) {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		texts[i] = strings.NewReplacer("\n", " ", "\t", " ").Replace(redact.Printable(fmt.Sprint(cell)))
	}
	fmt.Fprintln(t.w, strings.Join(texts, "\t"))
}

func (t table) flush() { _ = t.w.Flush() }
