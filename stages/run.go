package stages

import (
	"context"
	"io"
	"path/filepath"
	"strings"
	"sync"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/proc"
)

const (
	maxOutput = 64 << 20
	maxText   = 16 << 10
)

// run does a run stage: its output is its stdout.
func (x *Executor) run(ctx context.Context, t *engine.Task, log io.Writer) engine.Outcome {
	var stdout capture
	var outcome engine.Outcome
	x.confinement.warden.Aside(context.WithoutCancel(ctx), func() {
		outcome = x.command(ctx, t, proc.Spec{Env: x.environment(t, t.Inputs.Env...), Stdout: &stdout}, log)
	})
	text, schema := strings.TrimRight(stdout.String(), "\n"), t.Stage.Schema
	switch {
	case stdout.overflowed():
		if outcome.OK() && (t.Stage.OutputRead || schema != nil) {
			outcome.Failure = failed(machine.ReasonInvalidOutput, "its output is over the limit of 64 MiB; write it to a file in run.scratch instead")
		}
	case schema == nil:
		outcome.Output = text
	default:
		var err error
		if outcome.Output, err = schema.ParseExact(text); err != nil && outcome.OK() {
			outcome.Failure = failed(machine.ReasonInvalidOutput, "%v", err)
		}
	}
	return outcome
}

// command runs a step's script, as spec begins to describe. Its text is the tail of all that it printed.
func (x *Executor) command(ctx context.Context, t *engine.Task, spec proc.Spec, log io.Writer) engine.Outcome {
	printed, stdout := &tail{log: log}, spec.Stdout
	spec.Script, spec.Dir, spec.Tag, spec.Stdout, spec.Stderr = t.Step.Script, t.Inputs.Dir, x.tag(t), printed, printed
	if !filepath.IsAbs(spec.Dir) {
		spec.Dir = filepath.Join(x.Dir, spec.Dir)
	}
	if t.Inputs.Stdin != "" {
		spec.Stdin = strings.NewReader(t.Inputs.Stdin)
	}
	if stdout != nil {
		spec.Stdout = io.MultiWriter(stdout, printed)
	}
	code, err := proc.Run(ctx, spec)
	outcome := engine.Outcome{Text: printed.String()}
	if err != nil {
		outcome.Failure = failed(machine.ReasonError, "%v", err)
		return outcome
	}
	if outcome.ExitCode = &code; code != 0 {
		outcome.Failure = failed(machine.ReasonExit, "it exited with code %d", code)
	}
	return outcome
}

// A capture keeps what is written to it, or nothing once that is over maxOutput.
// It keeps pieces, since one buffer that grows takes three times the memory.
type capture struct {
	pieces []string
	size   int64
}

func (c *capture) overflowed() bool { return c.size > maxOutput }
func (c *capture) String() string   { return strings.Join(c.pieces, "") }

func (c *capture) Write(p []byte) (int, error) {
	if c.size += int64(len(p)); c.overflowed() {
		c.pieces = nil
	} else if last := len(c.pieces) - 1; last >= 0 && len(c.pieces[last]) < 256 {
		c.pieces[last] += string(p)
	} else {
		c.pieces = append(c.pieces, string(p))
	}
	return len(p), nil
}

// A tail keeps the last maxText bytes on their way to a log.
type tail struct {
	log  io.Writer
	mu   sync.Mutex
	kept []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = keepEnd(append(t.kept, p...), maxText)
	return t.log.Write(p)
}

// String starts at a whole character, and leaves out trailing newlines.
func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.TrimRight(string(lastBytes(t.kept, maxText)), "\n")
}
