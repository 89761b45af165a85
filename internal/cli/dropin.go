package cli

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"
)

// dropIn returns the program fleet-NAME on PATH, or "" if there is none or the name is fleet's own.
func dropIn(name string) string {
	if _, unknown := grammarFor([]string{name}).(*commands); !unknown || name == "help" || strings.HasPrefix(name, "-") || strings.ContainsAny(name, `/\`) {
		return ""
	}
	program, err := exec.LookPath("fleet-" + name) // which refuses one found by way of the working directory
	if err != nil || slices.ContainsFunc(kong.Must(&commands{}).Model.Children, func(c *kong.Node) bool {
		return c.Name == name || slices.Contains(c.Aliases, name)
	}) {
		return ""
	}
	return program
}

// runDropIn gives a program the command line as it was typed, less its own name, which args begins with.
func (a *app) runDropIn(program string, args []string) error {
	words := slices.Concat(a.args[:max(len(a.args)-len(args), 0)], args[1:])
	if runtime.GOOS != "windows" {
		return &os.PathError{Op: "run", Path: program, Err: syscall.Exec(program, append([]string{program}, words...), os.Environ())}
	}
	cmd := exec.Command(program, words...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = a.stdin, a.stdout, a.stderr
	err := cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exitCode(exit.ExitCode())
	}
	return err
}
