package engine_test

import (
	"testing"

	"github.com/fleet/fleet/engine/machine"
)

func TestFreeWorkerGoesToTheLongestWaiting(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.workers = 2
		r.drive(forever, machine.Succeeded)
		r.ran("a 0-1", "b 0-10", "c 1-3", "then 3-4")
	}, `stages:
  - { name: a, run: 1s }
  - { name: then, run: 1s }
  - { name: b, after: [], run: 10s }
  - { name: c, after: [], run: 2s }`)
}

func TestCallsTakeNoWorker(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.workers = 1
		r.drive(forever, machine.Succeeded)
		r.ran("each[0]/a 0-1", "each[1]/a 1-2", "each[0]/b 2-3", "each[1]/b 3-4")
	}, `stages: [{ name: each, forEach: 1..2, concurrency: 2, workflow: callee }]`,
		`stages: [{ name: a, run: 1s }, { name: b, run: 1s }]`)
}

func TestGatesAndWritingAgentsTakeTurns(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.drive(forever, machine.Succeeded)
		r.ran("write 0-5", "test 0-7", "read 0-20", "script 0-9", "gate1 7-12", "gate2 7-8", "late 12-13")
	}, `stages:
  - { name: write, agents: [coder], prompt: 5s }
  - { name: test, after: [], agents: [tester], prompt: 7s }
  - { name: gate1, after: [], gates: [{ run: 5s }] }
  - { name: gate2, after: [], gates: [{ run: 1s }] }
  - { name: read, after: [], agents: [reviewer], prompt: 20s }
  - { name: script, after: [], run: 9s }
  - { name: late, agents: [coder], prompt: 1s }`)
}

func TestUnderProtectionOnlyAgentsWithTheSameLeaveOverlap(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.drive(forever, machine.Succeeded)
		r.ran("a 0-1", "b 0-2", "allowed 2-3", "gate 3-4")
	}, `stages:
  - { name: a, agents: [coder], prompt: 1s }
  - { name: allowed, after: [], agents: [coder], prompt: 1s, mayEdit: [tests] }
  - { name: b, after: [], agents: [reviewer], prompt: 2s }
  - { name: gate, after: [], gates: [{ run: 1s, protect: [tests] }] }`)
}
