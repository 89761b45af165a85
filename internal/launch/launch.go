// Package launch runs fleet's own command line in another process. That is how
// the terminal UI, the servers and the channels share the one registry of
// commands, and how a run outlives whatever started it.
package launch

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// grace is how long an interrupted command has to end by itself.
const grace = 10 * time.Second

// A Call is a command line, without the program's name. Nothing in it is expanded, and it never prompts.
type Call struct {
	Dir   string
	Env   []string // nil for this process's
	Words []string
}

func (c Call) command(ctx context.Context, lead ...string) (*exec.Cmd, error) {
	self, err := os.Executable()
	cmd := exec.CommandContext(ctx, self, append(lead, c.Words...)...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = c.Dir, c.Env, apart()
	return cmd, err
}

// Run runs the command to its end, and returns its exit code. When ctx ends it is interrupted.
func (c Call) Run(ctx context.Context, stdout, stderr io.Writer) (code int, err error) {
	cmd, err := c.command(ctx, relayMarker)
	if err != nil {
		return 0, err
	}
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = stdout, stderr, grace
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	if err = cmd.Run(); cmd.ProcessState != nil {
		return cmd.ProcessState.ExitCode(), nil
	}
	return 0, err
}

// An Error is a command that ended without getting a run under way.
type Error struct {
	Code   int
	Stderr string
}

func (e *Error) Error() string { return strings.TrimPrefix(e.Stderr, "fleet: ") }

// A Started run goes on when this process ends.
type Started struct {
	Run string
	// Ended is closed when its process has.
	Ended <-chan struct{}
	// Interrupt stops it as Ctrl-C would.
	Interrupt func()
}

// Start begins a command that drives a run (run, /NAME, resume, approve, reject or
// fork), and returns once the journal in home shows it. Starter marks a new run.
// The command's progress goes to progress.log in the run's folder.
func (c Call) Start(home, starter string) (Started, error) {
	cmd, err := c.command(context.Background(), marker, starter)
	if err == nil {
		err = os.MkdirAll(filepath.Join(home, "runs"), 0o700)
	}
	if err != nil {
		return Started{}, err
	}
	log, err := os.CreateTemp(filepath.Join(home, "runs"), "launch-*.log")
	if err != nil {
		return Started{}, err
	}
	defer os.Remove(log.Name())
	defer log.Close()
	cmd.Stderr = log
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return Started{}, err
	}
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	id, underWay := strings.CutPrefix(strings.TrimSpace(line), marker+" ")
	if !underWay {
		_, _ = io.Copy(io.Discard, stdout)
		return Started{}, refusal(cmd, log.Name())
	}
	_ = os.Rename(log.Name(), filepath.Join(home, "runs", id, "progress.log")) // the run goes on without it
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_, _ = io.Copy(io.Discard, stdout)
		_ = cmd.Wait() // the journal says how it went
	}()
	return Started{id, ended, func() { _ = cmd.Process.Signal(os.Interrupt) }}, nil // it may have ended
}

func refusal(cmd *exec.Cmd, log string) error {
	if cmd.Wait() == nil {
		return errors.New("that command starts no run")
	}
	said, err := os.ReadFile(log)
	if err != nil {
		return err
	}
	return &Error{cmd.ProcessState.ExitCode(), strings.TrimSpace(string(said))}
}
