package definitions

import "github.com/google/jsonschema-go/jsonschema"

// The actions of a tasks stage.
const (
	ClaimTasks = "claim"
	SettleTask = "settle"
	ListTasks  = "list"
	AddTasks   = "add"
	TaskGates  = "gates"
)

func taskAction() form[*Request] {
	actions := actionTable{
		ClaimTasks: {}, ListTasks: {}, TaskGates: {},
		SettleTask: {[]string{"id", "state"}, []string{"note"}},
		AddTasks:   {needs: []string{"tasks"}},
	}
	keys := table[Request]{
		actions.key(),
		argument("id", textTemplate(), "The task to settle, which the run has claimed."),
		argument("state", textTemplate(), "What became of it: done, unverified or failed."),
		argument("note", textTemplate(), "Why."),
		argument("tasks", data(), "The tasks to add, each {id, title, details, after, gates, addsTests}."),
	}
	return form[*Request]{func(r *reader, e Entry) *Request {
		return r.action(actions, keys, "an action on tasks", e.Value)
	}, func() *jsonschema.Schema { return keys.schema("do") }}
}
