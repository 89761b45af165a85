// Package gates turns commands and agents into verdicts, and protects the files
// that verdicts rest on. A check gate is only an expression, which the engine evaluates.
package gates

import (
	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
)

// OfCommand returns the verdict of a run gate: only exit code 0 passes.
func OfCommand(ran engine.Outcome) engine.Outcome {
	if ran.Reason == machine.ReasonExit {
		ran.Reason = machine.ReasonGate
	}
	return ran
}
