package plan_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/internal/plantest"
)

func edits(s *plan.Stage) bool {
	return slices.ContainsFunc(s.Steps, func(step *plan.Step) bool {
		return step.Edits() || step.Shares() && slices.ContainsFunc(step.Callee.Stages, edits)
	})
}

func TestRivalsAreTheEditingStagesInNoOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := plantest.Draw(t, true).Root
		stages := w.Stages[:w.Declared]
		for _, s := range stages {
			want := edits(s) && slices.ContainsFunc(stages, func(other *plan.Stage) bool {
				return other != s && edits(other) && !s.Precedes(other) && !other.Precedes(s)
			})
			if s.Rivalled != want {
				t.Fatalf("%s is rivalled: %v, want %v", s.Name, s.Rivalled, want)
			}
		}
	})
}
