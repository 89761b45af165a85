package worktree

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
	"time"

	"github.com/fleet/fleet/internal/proc"
)

// A call is one run of git, with the user's own settings.
type call struct {
	Repo
	settings []string // each KEY=VALUE
	env      []string
	stdin    string
}

func (r Repo) run(ctx context.Context, args ...string) error {
	return call{Repo: r}.stream(ctx, nil, args...)
}

func (r Repo) line(ctx context.Context, args ...string) (string, error) {
	return call{Repo: r}.output(ctx, args...)
}

// output returns what git printed, less the last newline.
func (c call) output(ctx context.Context, args ...string) (string, error) {
	var out strings.Builder
	err := c.stream(ctx, &out, args...)
	return strings.TrimSuffix(out.String(), "\n"), err
}

// stream never kills git outright, nor lets it die with this process: it would leave its locks behind.
func (c call) stream(ctx context.Context, stdout io.Writer, args ...string) error {
	if c.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, c.Timeout, fmt.Errorf("it did not finish in %v; AGENTS_FLEET_WORKTREE_GIT_TIMEOUT_MS sets that limit", c.Timeout))
		defer cancel()
	}
	options := []string{"--git-dir=" + c.GitDir, "--work-tree=" + c.Root}
	for _, setting := range append([]string{
		"core.hooksPath=" + os.DevNull, "core.fsmonitor=", "gc.auto=0", "maintenance.auto=false", "submodule.recurse=false",
		"core.fsync=loose-object,reference", "core.fsyncMethod=batch",
	}, c.settings...) {
		options = append(options, "-c", setting)
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "git", append(options, args...)...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Root, strings.NewReader(c.stdin), stdout, &stderr
	cmd.Env = slices.Concat(slices.DeleteFunc(os.Environ(), locatesRepository), c.env, []string{proc.Mark(c.Tag), "GIT_TERMINAL_PROMPT=0", "GIT_OPTIONAL_LOCKS=0"})
	cmd.WaitDelay = 2 * time.Second
	detach(cmd)
	switch err := cmd.Run(); {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("git %s: %w", args[0], context.Cause(ctx))
	default:
		return fmt.Errorf("git %s: %s (%w)", args[0], bytes.TrimSpace(stderr.Bytes()), err)
	}
}

// locatesRepository matches the variables by which a hook that runs fleet would point git elsewhere.
func locatesRepository(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return slices.Contains([]string{"GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE"}, name)
}

func exitedWith(code int, err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == code
}

// items splits what git prints with -z.
func items(out string) []string {
	all := strings.Split(out, "\x00")
	return all[:len(all)-1]
}
