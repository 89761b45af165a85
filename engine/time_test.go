package engine_test

import (
	"testing"
	"time"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
)

const forever = 24 * time.Hour

func TestTimeoutLimitsEachAttemptAndGate(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.drive(forever, machine.Failed)
		r.ran("slow 0-10", "slow#2 10-20", "gated 0-9", "gated.1 9-18", "unlimited 0-1800")
		r.reasons(machine.ReasonTimeout, "", machine.ReasonTimeout)
	}, `stages:
  - { name: slow, run: 11s, timeout: 10s, retries: 1 }
  - { name: gated, after: [], run: 9s, timeout: 10s, gates: [{ run: 9s }] }
  - { name: unlimited, after: [], run: 1h }`)
}

func TestTimeoutLeavesOutTimeInTheQueue(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.workers = 1
		r.drive(forever, machine.Succeeded)
		r.ran("each[0] 0-8", "each[1] 8-16", "nap 0-20")
	}, `phaseTimeoutMs: 10000
stages:
  - { name: each, forEach: 1..2, concurrency: 2, run: 8s }
  - { name: nap, after: [], wait: 20s }`)
}

func TestIdleTimeoutCountsFromTheLastSignOfLife(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.drive(forever, machine.Failed)
		r.ran("chatty 0-27", "silent 0-19.1")
		r.reasons("", machine.ReasonStalled)
	}, `stages:
  - { name: chatty, run: 9s 9s 9s, idleTimeout: 10s }
  - { name: silent, after: [], run: 9.05s 11s, idleTimeout: 10s }`)
}

func TestCallTimeoutIsOneDeadlineForAllBelowIt(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.drive(8*time.Second, machine.Stopped)
		time.Sleep(time.Second)
		r.drive(forever, machine.Succeeded)
		r.ran("call/a 0-6", "call/b 6-8", "call/b 9-10", "next 10-11")
		r.reasons(machine.ReasonTimeout, "")
	}, `stages:
  - { name: call, workflow: callee, timeout: 10s, onFailure: continue }
  - { name: next, run: 1s }`, `stages:
  - { name: a, run: 6s }
  - { name: b, run: 6s, retries: 3, onFailure: continue }
  - { name: c, run: 1s, always: true }`)
}

func TestWaitKeepsItsEndAcrossARestart(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.drive(10*time.Second, machine.Stopped)
		time.Sleep(20 * time.Second)
		r.drive(forever, machine.Succeeded)
		r.ran("nap 0-10", "nap 30-60")
	}, `stages: [{ name: nap, wait: 1m }]`)
}

func TestQuestionExpiresWhileOtherWorkGoesOn(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.drive(forever, machine.Succeeded)
		r.ran("busy 0-60", "instead 10-11")
		r.reasons(machine.ReasonTimeout, "", "")
	}, `stages:
  - { name: confirm, ask: "Well?", timeout: 10s, onFailure: continue }
  - { name: instead, run: 1s }
  - { name: busy, after: [], run: 1m }`)
}

func TestAnswerCountsOnceAndOnlyInTime(t *testing.T) {
	for delay, want := range map[time.Duration]machine.Status{9 * time.Second: machine.Succeeded, 10 * time.Second: machine.Failed} {
		inBubble(t, func(r *rig) {
			r.drive(forever, machine.Waiting)
			waits, err := engine.Waits(r.machine, r)
			if err != nil {
				r.Fatal(err)
			}
			yes, err := waits[0].Approve("", "")
			if err != nil {
				r.Fatal(err)
			}
			time.Sleep(delay)
			r.request(yes)
			r.request(waits[0].Reject(""))
			r.drive(forever, want)
		}, `stages: [{ name: confirm, ask: "Well?", timeout: 10s }]`)
	}
}

func TestCancelEndsWhatRunsAndStartsNothing(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.workers = 1
		time.AfterFunc(4950*time.Millisecond, func() { r.request(machine.Event{Kind: machine.Cancel}) })
		r.drive(forever, machine.Cancelled)
		r.drive(forever, machine.Cancelled)
		r.ran("each[0] 0-5")
	}, `stages:
  - { name: each, forEach: 1..2, concurrency: 2, run: 1m, retries: 1 }
  - { name: tidy, run: 1s, always: true }`)
}

func TestCalleeInheritsPhaseTimeout(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.drive(forever, machine.Failed)
		r.ran("call/own 0-20", "call/heir 20-30")
	}, `phaseTimeoutMs: 10000
stages: [{ name: call, workflow: callee }]`, `stages:
  - { name: own, run: 20s, timeout: 1m }
  - { name: heir, run: 20s }`)
}
