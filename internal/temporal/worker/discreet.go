package worker

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/redact"
)

// ownSecrets hides the values of the worker's secret variables. It does not look for
// the shapes of tokens: the run's own data must reach its next stage as it is.
func ownSecrets(env []string) *redact.Redactor {
	return new(redact.Redactor).With(slices.DeleteFunc(slices.Clone(env), func(variable string) bool { return strings.HasPrefix(variable, "PWD=") }))
}

// A discreet Executor keeps the worker's credentials out of results. Those go
// to the history, and to readers who could not know what to hide.
type discreet struct {
	engine.Executor
	hide *redact.Redactor
}

func (d discreet) Execute(ctx context.Context, t *engine.Task) engine.Outcome {
	o := d.Executor.Execute(ctx, t)
	output, text := d.hide.Data(o.Output), d.hide.Data(o.Text)
	// What follows would work on other data than the step gave, and a check of it could pass wrongly.
	if (t.Stage.OutputRead || t.Step.Kind == plan.Intake) && differ(output, o.Output) || t.Stage.TextTested && differ(text, o.Text) {
		o.Failure = machine.Fault("its result is read later, and holds the value of one of the worker's secret variables, which may not leave the worker; " +
			"read the variable where it is needed, or give it a value that is no common word")
	}
	o.Output, o.Text, o.Message = output, text, d.hide.String(o.Message)
	return o
}

func differ(a, b any) bool { return !bytes.Equal(value.Of(a), value.Of(b)) }
