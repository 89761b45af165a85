// Package proc runs child processes and ends whole trees of them.
//
// Each child leads a session of its own, so it has no terminal to wait on, and
// carries a tag in its environment, so that what it leaves behind can be found
// later, by another process if need be.
package proc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// pipeGrace is how long output is still taken, after a child has exited, from
// what it left holding its pipes.
const pipeGrace = 200 * time.Millisecond

// Self names this very program on Linux, even once its file has been replaced.
// A child started as Self is a launcher: it ends by calling Exec.
const Self = "/proc/self/exe"

// A Spec describes a child process.
type Spec struct {
	Argv   []string // the program, looked up in Env's PATH, and its arguments
	Script string   // instead of Argv: run as `bash -e -o pipefail` would
	Dir    string   // "" for the current directory
	Env    []string // the whole environment; later entries win
	// Launcher, if any, is Self and its arguments, to put before what runs a Script.
	Launcher []string

	// Stdin may be nil for none. Run does not wait for a Read that blocks.
	Stdin io.Reader
	// Stdout and Stderr may be nil, and may be called concurrently. One writer
	// given as both sees the output in the order written. An error from a
	// writer does not stop the child.
	Stdout, Stderr io.Writer

	// Tag marks the child and its descendants for Sweep: "RUN/attempt".
	Tag string
}

// Run runs a child and returns its exit code, 128+n if signal n killed it.
// The error is non-nil only if the child could not start, or if ctx ended: then
// the child's whole tree, and everything with its tag, has been ended too.
// What a child leaves running when it exits by itself lives until Sweep.
func Run(ctx context.Context, s Spec) (exitCode int, err error) {
	if err := ctx.Err(); err != nil {
		return -1, err
	}
	if s.Dir, err = filepath.Abs(s.Dir); err != nil {
		return -1, err
	}
	if s.Env, err = environment(s); err != nil {
		return -1, err
	}
	if len(s.Argv) > 0 {
		exitCode, err = runArgv(ctx, s)
	} else {
		exitCode, err = runScript(ctx, s)
	}
	if errors.As(err, new(*startError)) {
		err = explain(s, err)
	}
	return exitCode, err
}

func runArgv(ctx context.Context, s Spec) (int, error) {
	path, err := lookPath(s)
	if err != nil {
		return -1, &startError{s.Argv[0], err}
	}
	return execute(ctx, path, s)
}

// A startError means that nothing ran.
type startError struct {
	program string
	cause   error
}

func (e *startError) Error() string { return fmt.Sprintf("cannot start %s: %v", e.program, e.cause) }
func (e *startError) Unwrap() error { return e.cause }

// explain names what the system's error for a failed start leaves unsaid.
func explain(s Spec, err error) error {
	if errors.Is(err, syscall.E2BIG) {
		return tooLarge(s, err)
	}
	if info, statErr := os.Stat(s.Dir); statErr != nil {
		return fmt.Errorf("cannot enter the working directory: %w", statErr)
	} else if !info.IsDir() {
		return fmt.Errorf("cannot enter the working directory: %s is not a directory", s.Dir)
	}
	return err
}
