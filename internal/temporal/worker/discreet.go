package worker

import (
	"context"
	"slices"
	"strings"

	"github.com/fleet/fleet/engine"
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
	o.Output, o.Text, o.Message = d.hide.Data(o.Output), d.hide.Data(o.Text), d.hide.String(o.Message)
	return o
}
