package heap

import (
	"runtime"
	"runtime/debug"
	"testing"
	"time"
)

// awaitLimit collects until the limit, which is set after a collection, fits.
func awaitLimit(t *testing.T, fits func(int64) bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !fits(debug.SetMemoryLimit(-1)); runtime.GC() {
		if time.Now().After(deadline) {
			t.Fatalf("the limit stays at %d", debug.SetMemoryLimit(-1))
		}
	}
}

func TestLimitFollowsWhatIsLive(t *testing.T) {
	t.Setenv("GOMEMLIMIT", "")
	Restrain()
	awaitLimit(t, func(limit int64) bool { return limit == ceiling })
	live := make([]byte, ceiling) // never touched, so never resident
	awaitLimit(t, func(limit int64) bool { return limit >= ceiling*4/3 })
	runtime.KeepAlive(live)
	awaitLimit(t, func(limit int64) bool { return limit == ceiling })
}
