// Package heap keeps the garbage of a very large run from doubling its memory.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// ceiling leaves room, under 500 MiB, for the program's own pages.
const ceiling = 435 << 20

// Restrain has the collector work harder as the process nears ceiling. Past that
// the limit stays a third above what is live, so that it never thrashes.
// It yields to GOMEMLIMIT, and does nothing until the first collection.
func Restrain() {
	if os.Getenv("GOMEMLIMIT") == "" {
		afterCollection(0)
	}
}

func afterCollection(limit int64) {
	runtime.AddCleanup(new(*byte), adjust, limit)
}

func adjust(limit int64) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	wanted := max(ceiling, int64(live[0].Value.Uint64())*4/3)
	if wanted != limit { // setting it stops the world
		debug.SetMemoryLimit(wanted)
	}
	afterCollection(wanted)
}
