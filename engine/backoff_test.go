package engine_test

import (
	"testing"
	"time"

	"github.com/fleet/fleet/engine/machine"
)

func TestTransientFaultsBackOffThenFail(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.drive(forever, machine.Failed)
		starts, pause := r.tries("a", 9), 0.5
		for i := 1; i < len(starts); i, pause = i+1, min(pause*2, 300) {
			if gap := starts[i] - starts[i-1]; gap < pause*0.75 || gap > pause*1.25+0.11 {
				r.Errorf("pause %d lasted %vs, want about %vs", i, gap, pause)
			}
		}
		r.reasons(machine.ReasonError)
	}, `stages: [{ name: a, prompt: transient }]`)
}

func TestOnceIsNeverRepeatedUnasked(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.drive(forever, machine.Waiting)
		r.drive(forever, machine.Waiting)
		r.ran("a 0-0", "b 0-0")
	}, `stages:
  - { name: a, prompt: transient, once: true }
  - { name: b, after: [], prompt: quota=60, once: true }`)
}

func TestQuotaParksUntilItsResetAndSpendsNothing(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.budget.Time = time.Minute
		r.drive(forever, machine.Succeeded)
		r.ran("a 0-0", "a 3000-3001")
	}, `stages: [{ name: a, prompt: quota=3000 | 1s, timeout: 10s, onFailure: fail }]`)
}

func TestQuotaWithNoResetAndLostLoginWaitForResume(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.drive(forever, machine.Waiting)
		r.drive(forever, machine.Waiting)
		r.drive(forever, machine.Succeeded)
		r.ran("a 0-0", "a 0-0", "a 0-1")
	}, `stages: [{ name: a, prompt: quota | auth | 1s }]`)
}

func TestRateLimitSlowsItsProviderAlone(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.drive(forever, machine.Succeeded)
		// After the pause one runs at a time, and then two.
		r.ran("hit 0-0", "nap 0-1", "other 1-2", "same[0] 30-40", "same[1] 40-50", "same[2] 40-50", "hit 50-51")
	}, `stages:
  - { name: hit, provider: x, prompt: rate-limit=30 | 1s }
  - { name: nap, after: [], run: 1s }
  - { name: same, forEach: 1..3, provider: x, prompt: 10s }
  - { name: other, after: [nap], provider: y, prompt: 1s }`)
}

func TestOnceThatLosesItsLoginHalfWayIsNotRepeated(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.drive(forever, machine.Waiting)
		r.drive(forever, machine.Waiting)
		r.ran("begun 0-0", "unbegun 0-0", "unbegun 0-1")
	}, `stages:
  - { name: begun, prompt: spend=1 auth | 1s, once: true }
  - { name: unbegun, after: [], prompt: auth | 1s, once: true }`)
}

func TestResumeAfterEndlessRateLimitsIsAsPatient(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.drive(forever, machine.Waiting)
		r.tries("a", 13)
		r.drive(forever, machine.Waiting)
		r.tries("a", 26)
	}, `stages: [{ name: a, prompt: rate-limit }]`)
}
