package plan

import (
	"fmt"

	"github.com/fleet/fleet/definitions"
)

// noteEffects records the first thing in a stage that an untrusted workflow may not do.
func (w *Workflow) noteEffects(s *Stage) {
	if s.flawed || w.effect != nil {
		return
	}
	pos := s.Def.Name.Pos
	if s.Def.Provider != nil {
		w.noteEffect(s.Def.Provider.Pos, "chooses a provider")
	}
	if s.Def.Fallback != nil {
		w.noteEffect(s.Def.Fallback.Pos, "chooses a provider")
	}
	if s.Def.Overrides != nil {
		w.noteEffect(s.Def.Overrides.Pos, "overrides permissions")
	}
	for _, step := range s.Steps {
		switch step.Kind {
		case Set, Ask, Wait, CheckGate, missingGate, Withdraw:
		case Agent:
			if step.Role.Profile.Writes() {
				w.noteEffect(pos, "uses %q, which can write or use a shell", step.Name)
			}
		case Call:
			if step.Callee != nil && step.Callee.effect != nil {
				w.noteEffect(s.Def.Workflow.Pos, "calls %q, which %s", step.Name, step.Callee.effect.Message)
			}
		case Intake:
			w.noteEffect(pos, "claims work items")
		case Tasks:
			w.noteEffect(pos, "acts on tasks")
		case GitHub:
			w.noteEffect(pos, "calls GitHub")
		case Run:
			w.noteEffect(pos, "runs a command")
		default:
			w.noteEffect(pos, "has a %s", step.Kind)
		}
	}
}

func (w *Workflow) noteEffect(pos definitions.Pos, format string, args ...any) {
	if w.effect == nil {
		w.effect = &definitions.Problem{Pos: pos, Message: fmt.Sprintf(format, args...)}
	}
}

func (c *compiler) refuseUntrusted(w *Workflow) {
	if w.effect != nil && !w.Def.File.Trusted {
		c.plan.Refusals.Errorf(w.effect.Pos, "the project's workflow %q is not trusted, and it %s; review it with `fleet allow`, or pass --trust-project-gates", w.Def.Name, w.effect.Message)
	}
}
