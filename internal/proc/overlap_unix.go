//go:build linux || darwin

package proc

import (
	"os"
	"runtime"
	"sync"
	"sync/atomic"
)

// minProcs leaves some for the rest of the program: a thread keeps its
// processor from fork to exec, though it only waits for the child.
const minProcs = 4

var (
	children atomic.Int32
	widening sync.Once
)

// countChild notes a child until done is called. Once two overlap, it sees that there are minProcs.
func countChild() (done func()) {
	if children.Add(1) > 1 {
		widening.Do(func() {
			if os.Getenv("GOMAXPROCS") == "" && runtime.GOMAXPROCS(0) < minProcs {
				runtime.GOMAXPROCS(minProcs)
			}
		})
	}
	return func() { children.Add(-1) }
}
