package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/launch"
	"github.com/fleet/fleet/internal/ops/policy"
	"github.com/fleet/fleet/internal/runs"
)

// An exitCode is the error of a command that has already said all there is to say.
type exitCode int

const (
	exitFailed      exitCode = 1
	exitUsage       exitCode = 2
	exitRefused     exitCode = 3
	exitWaiting     exitCode = 8
	exitInterrupted exitCode = 130
)

func (c exitCode) Error() string { return fmt.Sprint("exit ", int(c)) }

func exitFor(status machine.Status) error {
	switch status {
	case machine.Succeeded, machine.Running:
		return nil
	case machine.Failed:
		return exitFailed
	case machine.Waiting:
		return exitWaiting
	}
	return exitInterrupted
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

// exit reports a command's error and returns its exit code.
func (a *app) exit(err error) int {
	if err == nil || errors.Is(err, errHelped) {
		return 0
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	if refusal, ok := errors.AsType[*launch.Error](err); ok {
		a.notef("%s", refusal.Stderr)
		return refusal.Code
	}
	if is[*definitions.NotFoundError](err) && a.host != nil {
		for _, stray := range a.host.Catalog.Strays() { // one may be the file that was meant
			a.notef("%v", stray)
		}
	}
	prefix, code := "fleet: ", exitFailed
	switch {
	case is[runs.RefusedError](err):
		prefix, code = "", exitRefused
	case is[definitions.Problems](err):
		prefix, code = "", exitUsage
	case is[*definitions.UntrustedError](err), is[policy.Refusal](err):
		code = exitRefused
	case is[runs.UsageError](err), is[*definitions.NotFoundError](err):
		code = exitUsage
	case errors.Is(err, context.Canceled):
		err, code = errors.New("interrupted"), exitInterrupted
	}
	a.notef("%s%v", prefix, err)
	return int(code)
}
