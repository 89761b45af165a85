package replay

import (
	"testing"
	"testing/synctest"

	"pgregory.net/rapid"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/plantest"
)

// A viewer that lays the moments over one another sees, after every event, what the machine holds.
func TestMomentsAddUpToTheMachine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rapid.Check(bubbled{t}, func(t *rapid.T) {
			p := plantest.Draw(t, true)
			world := &plantest.World{Seed: rapid.Uint64().Draw(t, "seed"), Fails: 0.3, Changes: 0.5}
			_, journal, err := world.Run(p, nil, 4)
			if err != nil {
				t.Fatal(err)
			}
			events := journal.Events[:min(len(journal.Events), 400)]
			if rapid.Bool().Draw(t, "cancel") && len(events) > 1 {
				events = append(events[:rapid.IntRange(1, len(events)-1).Draw(t, "after")], machine.Event{Kind: machine.Cancel})
			}
			f, v := newFold(machine.New(p)), viewer{map[[2]string]StageState{}, map[string]StepState{}}
			for i, e := range events {
				if err := f.apply(&e); err != nil {
					t.Fatal(err)
				}
				v.lay(f.moments[i])
				v.compareStages(t, f.machine)
				v.compareSteps(t, f.machine)
			}
		})
	})
}

// bubbled hides Deadline, which cannot be asked for inside a bubble.
type bubbled struct{ testing.TB }

type viewer struct {
	stages map[[2]string]StageState
	steps  map[string]StepState
}

func (v viewer) lay(m Moment) {
	for _, s := range m.Stages {
		v.stages[[2]string{s.Path, s.Stage}] = s
	}
	for _, s := range m.Steps {
		v.steps[s.At] = s
	}
}

func (v viewer) compareStages(t *rapid.T, m *machine.Machine) {
	waiting := map[[2]string]bool{}
	for _, held := range m.Steps(machine.StepHeld) {
		for at := held.At; at.Stage != ""; at = m.Frames[at.Path].Caller {
			waiting[[2]string{at.Path, at.Stage}] = true
		}
	}
	for path, frame := range m.Frames {
		for i, s := range frame.Stages {
			key, want := [2]string{path, frame.Workflow.Stages[i].Name}, machine.Running
			shown, named := v.stages[key]
			switch {
			case s.Phase == machine.Settled:
				want = s.Status
			case s.Phase == machine.Idle && !named:
				continue
			case s.Phase == machine.Idle:
				want = machine.Pending
			case waiting[key]:
				want = machine.Waiting
			}
			if shown.Status != want || shown.Visits != s.Visits {
				t.Fatalf("%v is shown as %+v, but is %s at visit %d", key, shown, want, s.Visits)
			}
		}
	}
	for key, shown := range v.stages {
		if m.Frames[key[0]] == nil && (shown.Status == machine.Running || shown.Status == machine.Waiting) {
			t.Fatalf("%v is shown as %s, but its workflow has ended", key, shown.Status)
		}
	}
}

func (v viewer) compareSteps(t *rapid.T, m *machine.Machine) {
	for at, shown := range v.steps {
		var phase machine.StepPhase
		if step := m.Locate(shown.Address).Step; step != nil {
			phase = step.Phase
		}
		if (shown.Status == machine.Running) != (phase == machine.StepStarted) || (shown.Status == machine.Waiting) != (phase == machine.StepHeld) {
			t.Fatalf("%s is shown as %s, but its phase is %q", at, shown.Status, phase)
		}
	}
}
