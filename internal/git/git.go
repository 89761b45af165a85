// Package git runs the git program for fleet itself: with no hook, no
// fsmonitor, no terminal, and no work left going on in the background.
package git

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// Inert are the options that keep git from starting anything that a repository names, or that would outlive it.
var Inert = []string{
	"-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=", "-c", "core.alternateRefsCommand=true",
	"-c", "gc.auto=0", "-c", "maintenance.auto=false",
}

// grace is how long git has to stop when asked, and how long what it started may hold its output open.
const grace = 2 * time.Second

// A Command says how to run git. It is a value: each method returns or runs a copy.
type Command struct {
	// GitDir is the repository, and Dir the top of its working tree, if it needs one.
	// With no GitDir, git looks for the repository from Dir.
	GitDir, Dir string
	// Inherited is the environment, less whatever in it would point git at another repository.
	Inherited []string
	Input     string
	Tag       string // marks git's processes for proc.Sweep

	// Timeout limits each run, unless it is 0. TimeoutSetting names what sets it, if anything does.
	Timeout        time.Duration
	TimeoutSetting string

	// Remote is for a repository that talks to others. Git and its helpers then end with this
	// process, Dir is only where they run, and an error is one short line that has passed Hide, if that is set.
	// Otherwise git outlives this process, since killing it would leave its locks behind.
	Remote bool
	Hide   func(string) string

	env, options []string
}

// With adds variables to the environment.
func (c Command) With(env ...string) Command {
	c.env = slices.Concat(c.env, env)
	return c
}

// WithIndex has git use another index.
func (c Command) WithIndex(file string) Command { return c.With("GIT_INDEX_FILE=" + file) }

// Setting overrides git's settings, each given as KEY=VALUE.
func (c Command) Setting(settings ...string) Command {
	for _, setting := range settings {
		c.options = append(slices.Clip(c.options), "-c", setting)
	}
	return c
}

// AsFleet makes fleet a commit's AUTHOR or COMMITTER.
func (c Command) AsFleet(who string) Command {
	return c.With("GIT_"+who+"_NAME=fleet", "GIT_"+who+"_EMAIL=fleet@localhost")
}

// Reading gives the command its input, each item ended by NUL.
func (c Command) Reading(items []string) Command { return c.reading(items, "\x00") }

// ReadingLines gives the command its input, an item a line.
func (c Command) ReadingLines(items []string) Command { return c.reading(items, "\n") }

func (c Command) reading(items []string, end string) Command {
	if c.Input = strings.Join(items, end); len(items) > 0 {
		c.Input += end
	}
	return c
}

// Run runs a command and drops its output.
func (c Command) Run(ctx context.Context, args ...string) error { return c.run(ctx, nil, grace, args) }

// Stream runs a command with its output going to stdout, however slowly that takes it.
func (c Command) Stream(ctx context.Context, stdout io.Writer, args ...string) error {
	return c.run(ctx, stdout, 0, args)
}

// Output returns what a command printed, even if it failed.
func (c Command) Output(ctx context.Context, args ...string) (string, error) {
	var out strings.Builder
	err := c.run(ctx, &out, grace, args)
	return out.String(), err
}

// Line is Output less the last newline.
func (c Command) Line(ctx context.Context, args ...string) (string, error) {
	out, err := c.Output(ctx, args...)
	return strings.TrimSuffix(out, "\n"), err
}

// Items returns the NUL-ended items that a command prints.
func (c Command) Items(ctx context.Context, args ...string) ([]string, error) {
	out, err := c.Output(ctx, args...)
	items := strings.Split(out, "\x00")
	return items[:len(items)-1], err
}

// SaidNo reports whether a local git exited with 1, by which a query says that it found nothing.
func SaidNo(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == 1
}
