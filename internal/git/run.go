package git

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/fleet/fleet/internal/proc"
)

func (c Command) run(ctx context.Context, stdout io.Writer, waitDelay time.Duration, args []string) (err error) {
	limited := ctx
	if c.Timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, c.Timeout)
		defer cancel()
	}
	c.env = slices.Concat(slices.DeleteFunc(slices.Clone(c.Inherited), locatesRepository), c.env, []string{"GIT_TERMINAL_PROMPT=0"})
	if c.options = slices.Concat(Inert, c.options); c.GitDir != "" {
		c.options = append(c.options, "--git-dir="+c.GitDir)
	}
	if c.Remote {
		err = c.runRemote(limited, stdout, args)
	} else {
		err = c.runLocal(limited, stdout, waitDelay, args)
	}
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case limited.Err() == nil:
		return fmt.Errorf("git %s: %w", args[0], err)
	case c.TimeoutSetting == "":
		return fmt.Errorf("git %s did not finish in %v", args[0], c.Timeout)
	}
	return fmt.Errorf("git %s: it did not finish in %v; %s sets that limit", args[0], c.Timeout, c.TimeoutSetting)
}

func (c Command) runLocal(ctx context.Context, stdout io.Writer, waitDelay time.Duration, args []string) error {
	if c = c.Setting("core.fsync=loose-object,reference", "core.fsyncMethod=batch"); c.Dir != "" {
		c.options = append(c.options, "--work-tree="+c.Dir)
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "git", slices.Concat(c.options, args)...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = c.Dir, c.With(proc.Mark(c.Tag)).env, waitDelay
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(c.Input), stdout, &stderr
	detach(cmd)
	err := cmd.Run()
	if err != nil && stderr.Len() > 0 {
		return fmt.Errorf("%s (%w)", bytes.TrimSpace(stderr.Bytes()), err)
	}
	return err
}

func (c Command) runRemote(ctx context.Context, stdout io.Writer, args []string) error {
	stderr := &Capped{Limit: 64 << 10}
	code, err := proc.Run(ctx, proc.Spec{
		Argv: slices.Concat([]string{"git"}, c.options, args), Dir: c.Dir, Env: c.env, Tag: c.Tag,
		Stdin: strings.NewReader(c.Input), Stdout: stdout, Stderr: stderr,
	})
	if err != nil || code == 0 {
		return err
	}
	said := string(stderr.Text)
	if c.Hide != nil {
		said = c.Hide(said)
	}
	return fmt.Errorf("%.2000s", strings.Join(strings.Fields(said), " "))
}

// locatesRepository matches the variables that point git at another repository, as they do inside a hook.
func locatesRepository(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return slices.Contains([]string{
		"GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES",
		"GIT_QUARANTINE_PATH", "GIT_NAMESPACE", "GIT_GRAFT_FILE", "GIT_SHALLOW_FILE",
	}, name)
}

// A Capped writer keeps the writes that fit its Limit, and calls Overflow, if set, for the rest.
type Capped struct {
	Text     []byte
	Limit    int
	Full     bool
	Overflow func()
}

func (c *Capped) Write(p []byte) (int, error) {
	if c.Full = c.Full || len(c.Text)+len(p) > c.Limit; !c.Full {
		c.Text = append(c.Text, p...)
	} else if c.Overflow != nil {
		c.Overflow()
	}
	return len(p), nil
}
