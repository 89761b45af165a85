package launch

import (
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync"
	"syscall"
)

// marker begins the command line of a Child, and the line that it answers with.
const marker = "__launched"

// relayMarker begins the command line of a process that Run began.
const relayMarker = "__relayed"

// Relayed reports whether Run began this process, and returns the rest of its command line.
func Relayed(args []string) (bool, []string) {
	if len(args) == 0 || args[0] != relayMarker {
		return false, args
	}
	return true, args[1:]
}

// A Child is this process, if Start began it.
type Child struct {
	Starter string

	parent io.Writer
	told   sync.Once
}

// Accept returns the Child that a command line is for, or nil, and the rest of that line.
func Accept(args []string, stdout io.Writer) (*Child, []string) {
	if len(args) < 2 || args[0] != marker {
		return nil, args
	}
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // the parent may go at any time
	return &Child{Starter: args[1], parent: stdout}, args[2:]
}

// UnderWay lets Start return. Only the first call counts.
func (c *Child) UnderWay(run string) {
	c.told.Do(func() { fmt.Fprintln(c.parent, marker, run) })
}
