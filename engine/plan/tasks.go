package plan

import (
	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/expression"
)

// tasks compiles a tasks stage. The step has the action's name.
func (c *compiler) tasks(q *definitions.Request, in scope) *Step {
	if q == nil {
		return &Step{Kind: Tasks}
	}
	c.plan.ClaimsTasks = c.plan.ClaimsTasks || q.Do == definitions.ClaimTasks
	return &Step{Kind: Tasks, Name: q.Do, Inputs: object(Field{InValue, c.request(q, in, taskArgumentForm)})}
}

func taskArgumentForm(key string) *form {
	switch key {
	case "tasks":
		return asItems
	case "state":
		state := word("done", "unverified", "failed")
		state.strict = true
		return state
	}
	return asText
}

// tasksType returns the type of an action's output.
func tasksType(q *definitions.Request) *expression.Type {
	switch {
	case q == nil || q.Do == "":
		return nil
	case q.Do == definitions.TaskGates:
		return entriesOf(types{"name": stringType, "description": stringType}, "")
	}
	task := types{
		"id": stringType, "title": stringType, "details": stringType, "after": pathsType, "gates": pathsType,
		"addsTests": boolType, "mayEdit": pathsType, "note": stringType, "run": stringType, "checked": boolType, "defaultGate": boolType,
		"state": {Kind: expression.String, Enum: []any{"ready", "waiting", "blocked", "running", "done", "unverified", "failed"}},
		"dod":   {Kind: expression.String, Enum: []any{"off", "warn", "enforce"}},
	}
	return entriesOf(task, "")
}
