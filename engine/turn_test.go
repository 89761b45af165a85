package engine_test

import (
	"testing"
	"time"

	"github.com/fleet/fleet/engine/machine"
)

func apart(t *testing.T, workers int, test func(*rig), workflows ...string) {
	inBubble(t, func(r *rig) {
		r.canPart, r.workers = true, workers
		test(r)
	}, workflows...)
}

func TestAgentsMergeInDeclaredOrderAndWaitingCostsThemNothing(t *testing.T) {
	apart(t, 0, func(r *rig) {
		r.drive(forever, machine.Succeeded)
		r.ran("a 0-101", "b 0-103", "c 0-104")
		r.noticed()
	}, `stages:
  - { name: a, agents: [coder], prompt: 50s 50s turn 1s }
  - { name: b, after: [], agents: [coder], prompt: 2s turn 2s, timeout: 5s, idleTimeout: 3s }
  - { name: c, after: [], agents: [coder], prompt: 1s turn 1s }`)
}

func TestTheTimeoutGoesOnAfterTheWait(t *testing.T) {
	apart(t, 0, func(r *rig) {
		r.drive(forever, machine.Failed)
		r.ran("a 0-10", "b 0-13")
		r.reasons("", machine.ReasonTimeout)
	}, `stages:
  - { name: a, agents: [coder], prompt: 10s turn }
  - { name: b, after: [], agents: [coder], prompt: 2s turn 9s, timeout: 5s }`)
}

func TestOneWorkerIsEnoughWhenTheFirstInLineStartsLast(t *testing.T) {
	apart(t, 1, func(r *rig) {
		r.drive(forever, machine.Succeeded)
		r.ran("prepare 0-1", "b 1-5", "a 2-4")
	}, `stages:
  - { name: prepare, run: 1s }
  - { name: a, agents: [coder], prompt: 1s turn 1s }
  - { name: b, after: [], agents: [coder], prompt: 1s turn 1s }`)
}

func TestAChainDoesNotHoldUpTheOneBesideIt(t *testing.T) {
	apart(t, 0, func(r *rig) {
		r.drive(forever, machine.Succeeded)
		r.ran("a1 0-1", "a2 1-11", "b 0-2")
	}, `stages:
  - { name: a1, agents: [coder], prompt: 1s turn }
  - { name: a2, agents: [coder], prompt: 10s turn }
  - { name: b, after: [], agents: [coder], prompt: 2s turn }`)
}

func TestEachItemsGateSeesNoMergeButThoseBeforeIt(t *testing.T) {
	apart(t, 0, func(r *rig) {
		r.drive(forever, machine.Succeeded)
		r.ran("w[0] 0-2", "w[0].1 2-7", "w[1] 0-8", "w[1].1 8-13")
	}, `stages: [{ name: w, forEach: 1..2, agents: [coder], prompt: 1s turn 1s, gates: [{ run: 5s }] }]`)
}

func TestAHeldAgentGivesUpItsPlace(t *testing.T) {
	apart(t, 0, func(r *rig) {
		r.drive(forever, machine.Waiting)
		r.ran("a 0-5", "b 0-6")
	}, `stages:
  - { name: a, agents: [coder], prompt: 5s auth }
  - { name: b, after: [], agents: [coder], prompt: 1s turn 1s }`)
}

func TestAnAgentThatIsInterruptedInLineStartsAgain(t *testing.T) {
	apart(t, 0, func(r *rig) {
		r.drive(3*time.Second, machine.Stopped)
		r.drive(forever, machine.Succeeded)
		r.ran("a 0-3", "b 0-3", "a 3-8", "b 3-8")
	}, `stages:
  - { name: a, agents: [coder], prompt: 5s turn }
  - { name: b, after: [], agents: [coder], prompt: 1s turn }`)
}

func TestRoomsArePerSpace(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.drive(forever, machine.Succeeded)
		r.ran("each[0]/worktree:open 0-0", "each[0]/w 0-1", "each[0]/w.1 1-2", "each[0]/worktree:commit 2-2",
			"each[1]/worktree:open 0-0", "each[1]/w 0-9", "each[1]/w.1 9-10", "each[1]/worktree:commit 10-10")
	}, `stages: [{ name: each, forEach: '["1s", "9s"]', workflow: callee, with: { takes: "{{ item }}" } }]`,
		`{ isolation: worktree, params: { takes: {} }, stages: [{ name: w, agents: [coder], prompt: "{{ params.takes }}", gates: [{ run: 1s }] }] }`)
}

func TestWorkThatRanOutOfTimeIsCommitted(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.drive(forever, machine.Failed)
		r.ran("call/worktree:open 0-0", "call/w 0-2", "call/worktree:commit 2-2")
	}, `stages: [{ name: call, workflow: callee, timeout: 2s }]`, `{ isolation: worktree, stages: [{ name: w, run: 9s }] }`)
}
