package engine_test

import (
	"testing"
	"time"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
)

func TestBudgetStopsAgentsInFlightAcrossCallsAndResumes(t *testing.T) {
	for _, budgets := range [][2]plan.Budget{{{USD: 10}, {USD: 100}}, {{Tokens: 10}, {Tokens: 100}}} {
		inBubble(t, func(r *rig) {
			r.budget = budgets[0]
			r.drive(forever, machine.Waiting)
			r.ran("first 0-0", "call/a 0-5.1", "call/b 0-5.1")
			r.drive(forever, machine.Waiting) // and starts nothing
			r.budget = budgets[1]
			r.drive(forever, machine.Succeeded)
			r.tries("first", 1)
			r.tries("call/a", 2)
			if spent := r.machine.Usage.InputTokens; spent != 4+2*(3+3) {
				r.Errorf("it spent %d", spent)
			}
		}, `stages:
  - { name: first, prompt: spend=4 }
  - { name: call, workflow: callee }`, `stages:
  - { name: a, prompt: spend=3 20s }
  - { name: b, after: [], prompt: 5.05s spend=3 20s }`)
	}
}

func TestEachCallHasItsOwnTimeFromWhenItBegins(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.drive(forever, machine.Waiting)
		r.ran("first 0-20", "call[0]/a 20-25", "call[1]/a 25-35", "beside 0-60")
		r.budget.Given.Time = true
		r.drive(forever, machine.Succeeded)
	}, `stages:
  - { name: first, run: 20s }
  - { name: call, forEach: "['5s', '15s']", concurrency: 1, workflow: callee, with: { takes: "{{ item }}" } }
  - { name: beside, after: [], run: 1m }`, `params: { takes: {} }
budget: { time: 10s }
stages: [{ name: a, agents: [reviewer], prompt: "{{ params.takes }}" }]`)
}

func TestCallsShareTheirOwnDollarsWithinTheRuns(t *testing.T) {
	for ofRun, want := range map[float64]float64{0: 4 + 8, 100: 4 + 8, 6: 6} {
		inBubble(t, func(r *rig) {
			r.budget.USD = ofRun
			r.drive(forever, machine.Waiting)
			if spent := r.machine.Usage.CostUSD; spent != want {
				r.Errorf("in a run with $%v, they spent $%v; want $%v", ofRun, spent, want)
			}
		}, `stages: [{ name: call, forEach: "[4, 8]", workflow: callee, with: { usd: "{{ item }}" } }]`, `params: { usd: { type: int } }
budget: { usd: "{{ params.usd }}" }
stages: [{ name: a, forEach: 1..2, agents: [reviewer], prompt: 1.05s splurge }]`)
	}
}

func TestGatesStillPassWorkThatUsedUpTheBudget(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.budget.USD = 1
		r.drive(forever, machine.Succeeded)
		r.ran("a 0-0", "a.1 0-5")
	}, `stages: [{ name: a, agents: [coder], prompt: spend=2, gates: [{ run: 5s }] }]`)
}

func TestTimeBudgetCountsWorkOverResumesAndNotWaiting(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.budget.Time = 30 * time.Second
		r.drive(20*time.Second, machine.Stopped)
		time.Sleep(time.Hour)
		r.drive(forever, machine.Waiting)
		r.ran("a 0-20", "a 3620-3630")
	}, `stages: [{ name: a, run: 1m }]`)
}

func TestAgentsThatTellTheirCostLateShareTheBudget(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.budget.USD = 8
		r.drive(forever, machine.Waiting)
		if spent := r.machine.Usage.CostUSD; spent != 8 {
			r.Errorf("four agents spent $%v of $8", spent)
		}
	}, `stages: [{ name: a, forEach: 1..4, agents: [reviewer], prompt: 1.05s splurge }]`)
}

func TestAgentGoesOnWhenOnlyItsShareIsSpent(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.budget.USD = 8
		r.drive(forever, machine.Succeeded)
		r.tries("costly", 2)
	}, `stages:
  - { name: costly, agents: [reviewer], prompt: 2s splurge | spend=1 }
  - { name: cheap, after: [], agents: [reviewer], prompt: 1s spend=1 }`)
}

func TestAgentsThatBeginApartStayWithinTheBudget(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.budget.USD = 8
		r.drive(forever, machine.Waiting)
		if spent := r.machine.Usage.CostUSD; spent != 8 {
			r.Errorf("four agents spent $%v of $8", spent)
		}
	}, staggered("10s splurge"))
}

func TestAgentsThatWaitedForAShareBeginTogether(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.budget.USD = 8
		r.drive(forever, machine.Succeeded)
		r.ran("first 0-10", "nap 0-1", "rest[0] 10-20", "rest[1] 10-20", "rest[2] 10-20")
	}, staggered("10s spend=1"))
}

func staggered(prompt string) string {
	return `stages:
  - { name: first, agents: [reviewer], prompt: ` + prompt + ` }
  - { name: nap, after: [], run: 1s }
  - { name: rest, forEach: 1..3, agents: [reviewer], prompt: ` + prompt + ` }`
}
