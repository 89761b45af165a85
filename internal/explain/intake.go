package explain

import (
	"maps"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/plan"
)

func intakeStep(def *definitions.Intake) Step {
	keys := map[string]any{
		"files": def.Files.Data(), "key": def.Key.Value, "filter": def.Filter.Value, "limit": def.Limit.Data(), "maxAttempts": def.MaxAttempts.Data(),
	}
	maps.DeleteFunc(keys, func(_ string, data any) bool { return data == nil || data == "" })
	if def.GitHub != nil {
		keys["github"] = argumentsOf(def.GitHub)
	}
	return Step{Kind: plan.Intake, Name: def.Name, Script: def.Run.Value, Keys: keys}
}

func argumentsOf(q *definitions.Request) map[string]any {
	args := map[string]any{}
	for _, arg := range q.Args {
		args[arg.Key.Value] = arg.Value.Data()
	}
	return args
}
