package workspace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// git runs the git program on one git directory and working tree, with nothing
// left to discovery and no way for the repository to start other programs.
type git struct {
	dir, root string
	env       []string
	input     string
}

func (g git) with(env ...string) git {
	g.env = slices.Concat(g.env, env)
	return g
}

func (g git) withIndex(file string) git { return g.with("GIT_INDEX_FILE=" + file) }

// reading gives the command its standard input, each item ended by NUL.
func (g git) reading(items []string) git {
	if g.input = strings.Join(items, "\x00"); len(items) > 0 {
		g.input += "\x00"
	}
	return g
}

// stream runs a command with its output going to stdout.
func (g git) stream(ctx context.Context, stdout io.Writer, args ...string) error {
	options := []string{
		"--git-dir=" + g.dir,
		"-c", "core.hooksPath=" + os.DevNull,
		"-c", "core.fsmonitor=",
		"-c", "core.logAllRefUpdates=false",
		"-c", "core.fsync=loose-object,reference",
		"-c", "core.fsyncMethod=batch",
	}
	if g.root != "" {
		options = append(options, "--work-tree="+g.root)
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "git", append(options, args...)...)
	cmd.Dir, cmd.SysProcAttr = g.root, ownGroup()
	cmd.Env = slices.Concat(slices.DeleteFunc(os.Environ(), steersGit), []string{"GIT_ALLOW_PROTOCOL=none"}, g.env)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(g.input), stdout, &stderr
	err := cmd.Run()
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case stderr.Len() == 0:
		return fmt.Errorf("git %s: %w", args[0], err)
	}
	return fmt.Errorf("git %s: %s (%w)", args[0], bytes.TrimSpace(stderr.Bytes()), err)
}

func (g git) run(ctx context.Context, args ...string) error { return g.stream(ctx, nil, args...) }

func (g git) output(ctx context.Context, args ...string) (string, error) {
	var out strings.Builder
	err := g.stream(ctx, &out, args...)
	return out.String(), err
}

func (g git) line(ctx context.Context, args ...string) (string, error) {
	out, err := g.output(ctx, args...)
	return strings.TrimSuffix(out, "\n"), err
}

// items returns the NUL-ended items that a command prints.
func (g git) items(ctx context.Context, args ...string) ([]string, error) {
	out, err := g.output(ctx, args...)
	items := strings.Split(out, "\x00")
	return items[:len(items)-1], err
}

// unlessEmpty drops the error by which a git query says that it found nothing.
func unlessEmpty(err error) error {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return nil
	}
	return err
}

// steersGit reports whether an inherited variable could change what a command
// works on. Only those that find git's own programs and the user's settings stay.
func steersGit(variable string) bool {
	return strings.HasPrefix(variable, "GIT_") &&
		!strings.HasPrefix(variable, "GIT_CONFIG_") && !strings.HasPrefix(variable, "GIT_EXEC_PATH=")
}
