//go:build linux || darwin

package proc

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	// reportVariable tells a launcher that reportFD takes its launchFailure.
	reportVariable = "FLEET_LAUNCH_REPORT"
	reportFD       = 3
	notStarted     = 127 // a launcher's exit code, as in a shell
)

type launchFailure struct{ Program, Cause string }

// Exec turns a launcher into argv once prepare has succeeded. It never returns:
// on failure, the Run that started the launcher says that argv could not start.
func Exec(argv []string, prepare func() error) {
	_, reporting := os.LookupEnv(reportVariable)
	if reporting {
		_ = os.Unsetenv(reportVariable)
		syscall.CloseOnExec(reportFD)
	}
	path, err := lookPath(Spec{Argv: argv, Dir: Getenv(os.Environ(), "PWD")})
	if err == nil {
		err = prepare()
	}
	if err == nil && reporting {
		err = keepParentDeathSignal()
	}
	if err == nil {
		err = syscall.Exec(path, argv, os.Environ())
	}
	if reporting {
		_ = json.NewEncoder(os.NewFile(reportFD, "report")).Encode(launchFailure{argv[0], err.Error()})
	} else {
		fmt.Fprintln(os.Stderr, &startError{argv[0], err})
	}
	os.Exit(notStarted)
}

// launchError returns what a launcher that has exited reported, if anything.
func (std *stdio) launchError() error {
	if std.report == nil {
		return nil
	}
	data := make([]byte, bufferSize)
	fd := int(std.report.Fd())
	_ = unix.SetNonblock(fd, true)
	n, _ := unix.Read(fd, data)
	var failure launchFailure
	if n <= 0 || json.Unmarshal(data[:n], &failure) != nil {
		return nil
	}
	return &startError{failure.Program, errors.New(failure.Cause)}
}
