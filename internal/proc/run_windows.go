package proc

import (
	"context"
	"os/exec"
	"strconv"
	"sync"
)

// running holds the tag of each running child, by its *exec.Cmd.
var running sync.Map

// lookPath leaves the search to os/exec, which uses this process's PATH.
func lookPath(s Spec) (string, error) { return s.Argv[0], nil }

func execute(ctx context.Context, path string, s Spec) (int, error) {
	cmd := exec.CommandContext(ctx, path, s.Argv[1:]...)
	cmd.Dir, cmd.Env = s.Dir, s.Env
	cmd.Stdin, cmd.Stdout, cmd.Stderr = s.Stdin, s.Stdout, s.Stderr
	cmd.WaitDelay = pipeGrace
	cmd.Cancel = func() error { return endTree(cmd) }
	if err := cmd.Start(); err != nil {
		return -1, &startError{s.Argv[0], err}
	}
	running.Store(cmd, s.Tag)
	defer running.Delete(cmd)
	_ = cmd.Wait() // the exit code and ctx say how it ended
	return cmd.ProcessState.ExitCode(), ctx.Err()
}

func endTree(cmd *exec.Cmd) error {
	return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run()
}

// Sweep ends the trees of this process's running children that are marked with
// tag or with a tag under it, and returns how many trees there were. On Windows
// it cannot find what an exited child or another process left behind.
func Sweep(tag string) (ended int) {
	for cmd, its := range running.Range {
		if marked(its.(string), tag) && endTree(cmd.(*exec.Cmd)) == nil {
			ended++
		}
	}
	return ended
}
