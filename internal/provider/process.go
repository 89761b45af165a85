package provider

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"slices"

	"github.com/fleet/fleet/internal/proc"
)

// Run runs an agent's program as proc.Run does: in the workspace, behind the
// Launcher, and with spec.Env added to the Request's. Whatever the program
// started ends with it. One that cannot start is an Unusable error.
func (r Request) Run(ctx context.Context, spec proc.Spec) (exitCode int, err error) {
	if len(spec.Argv) == 0 {
		return -1, &Error{Class: Unusable, Message: "the provider has no command"}
	}
	spec.Argv, spec.Dir, spec.Env = slices.Concat(r.Launcher, spec.Argv), r.Dir, slices.Concat(r.Env, spec.Env)
	spec.Tag = r.Tag + "/turn-" + rand.Text()
	defer proc.Sweep(spec.Tag)
	exitCode, err = proc.Run(ctx, spec)
	if err != nil && ctx.Err() == nil {
		err = &Error{Class: Unusable, Message: err.Error()}
	}
	return exitCode, err
}

// A Process is an agent's program that is spoken to over its stdin and stdout.
type Process struct {
	Stdin  io.WriteCloser
	Stdout io.Reader // ends when the program does

	stdout *io.PipeReader
	kill   context.CancelFunc
	done   chan struct{}
	err    error
}

// Start runs argv as Run does, with stderr going to the Log. The program is not
// tied to a context, so that it can be asked to stop first: call Stop.
func (r Request) Start(argv []string, env ...string) *Process {
	ctx, kill := context.WithCancel(context.Background())
	stdin, toProgram := io.Pipe()
	fromProgram, stdout := io.Pipe()
	p := &Process{Stdin: toProgram, Stdout: fromProgram, stdout: fromProgram, kill: kill, done: make(chan struct{})}
	go func() {
		var stderr proc.Tail
		code, err := r.Run(ctx, proc.Spec{Argv: argv, Env: env, Stdin: stdin, Stdout: stdout, Stderr: io.MultiWriter(&stderr, r.Log)})
		if err == nil && code != 0 {
			err = ExitError(argv[0], code, stderr.String())
		}
		if !errors.Is(err, context.Canceled) {
			p.err = err
		}
		close(p.done)
		stdin.Close()
		stdout.Close()
	}()
	return p
}

// Done is closed once the program, and all that it started, has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Stop ends the program if it is still running, and waits. It returns an
// Unusable or Exit error if the program had failed by itself.
func (p *Process) Stop() error {
	p.kill()
	p.stdout.Close()
	<-p.done
	return p.err
}
