package engine_test

import (
	"testing"
	"time"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
)

func (r *rig) tries(step string, want int) []float64 {
	r.Helper()
	starts := r.starts(step)
	if len(starts) != want {
		r.Fatalf("%s began at %v, want %d tries", step, starts, want)
	}
	return starts
}

func TestLadderWarnsAbortsAndRecovers(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.drive(forever, machine.Succeeded)
		r.noticed("a 60: has been", "a 600: is stuck")
		if starts := r.tries("a", 2); starts[1] < 600 || starts[1] > 601 {
			r.Errorf("it was tried again at %v", starts[1])
		}
	}, `stages: [{ name: a, prompt: 1h | 1s }]`)
}

func TestStuckEpisodeEscalatesOnce(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.drive(forever, machine.Failed)
		r.noticed("a 10: is stuck")
		r.tries("a", 2)
		r.tries("a#2", 2)
		r.reasons(machine.ReasonStalled)
	}, `stages: [{ name: a, prompt: 1h, idleTimeout: 10s, retries: 1 }]`)
}

func TestHardLimitEndsAnAgentThatKeepsTalking(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.watchdog = &engine.Watchdog{Abort: time.Minute, Timeout: 100 * time.Second}
		r.drive(forever, machine.Failed)
		r.ran("a 0-100")
		r.reasons(machine.ReasonTimeout)
	}, `stages: [{ name: a, prompt: 40s 40s 40s }]`)
}

func TestLongToolCallIsNotAStall(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.drive(forever, machine.Succeeded)
		r.ran("a 0-1500")
		r.noticed()
	}, `stages: [{ name: a, prompt: tools=1 25m tools=0 }]`)
}

func TestToolCallThatNeverEndsIsAStall(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.drive(forever, machine.Failed)
		r.ran("a 0-1800.1")
		r.reasons(machine.ReasonStalled)
	}, `stages: [{ name: a, prompt: tools=1 2h, timeout: 1h, once: true }]`)
}

func TestWatchdogsCanBeSwitchedOff(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.watchdog = &engine.Watchdog{NoAbort: true}
		r.drive(forever, machine.Succeeded)
		r.ran("a 0-3600")
		r.noticed()
	}, `stages: [{ name: a, prompt: 1h, idleTimeout: 10s }]`)
}
