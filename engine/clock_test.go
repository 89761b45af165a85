package engine

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestClockLeavesOutSleep(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := clock{read: time.Now()}
		for _, gap := range []time.Duration{time.Second, 8 * time.Hour, time.Second} {
			time.Sleep(gap)
			c.now()
		}
		if c.elapsed != 2*time.Second {
			t.Errorf("%v has passed, want 2s", c.elapsed)
		}
	})
}
