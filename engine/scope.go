package engine

import (
	"cmp"

	"github.com/fleet/fleet/engine/expression"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
)

// An evaluator gives expressions their view of a machine's state.
type evaluator struct {
	m      *machine.Machine
	values value.Decoder
	fact   func(s Space, name string) (string, error)
	wall   wallClock
}

type object = map[string]any

var (
	recordFields = []string{"status", "ok", "reason", "visits", "output", "text", "exitCode", "reverted"}
	runFields    = []string{"id", "workspace", "scratch", "branch", "base", "diff", "usage"}
)

// scope returns what expressions see from a place. It holds only what they
// read, since some of it is large. A gate's own params replace the workflow's.
func (e *evaluator) scope(place machine.Place, gateParams object) plan.Scope {
	return func(reads []expression.Read) (object, error) {
		names := object{}
		for _, read := range reads {
			if err := e.provide(names, read.Path, place, gateParams); err != nil {
				return nil, err
			}
		}
		return names, nil
	}
}

func (e *evaluator) provide(names object, path []string, place machine.Place, gateParams object) (err error) {
	f := place.Frame
	switch name := path[0]; {
	case name == "params" && gateParams != nil:
		names[name] = gateParams
	case name == "params":
		inputs, err := e.values.Decode(f.Inputs)
		call, _ := inputs.(object)
		names[name] = call[plan.InWith]
		return err
	case name == "run":
		return fill(child(names, name), path[1:], runFields, func(field string) (any, error) { return e.runField(place, field) })
	case name == "stages":
		return e.fillRecord(child(child(names, name), path[1]), path[2:], recordOf(&f.Stages[f.Workflow.Stage(path[1]).Index]))
	case name == "from":
		return e.provideFrom(names, path[1:], place)
	case name == "visit":
		names[name] = place.At.Visit
	case name == "index":
		names[name] = place.At.Item - 1
	case name == "item":
		names[name], err = e.values.Decode(place.Stage.Visit.Items[place.At.Item-1])
	case name == "outputs":
		outputs, err := e.values.Decode(f.Outputs)
		if names[name] = outputs; outputs == nil {
			names[name] = object{}
		}
		return err
	default:
		names[name], err = e.field(ownRecord(place), name)
	}
	return err
}

func (e *evaluator) provideFrom(names object, path []string, place machine.Place) error {
	from := place.Plan.From
	if place.Stage.From > 0 {
		from = place.Frame.Workflow.Stages[place.Stage.From-1]
	}
	fields := child(names, "from")
	if from == nil {
		fields["name"] = nil
		return e.fillRecord(fields, path, record{})
	}
	fields["name"] = from.Name
	return e.fillRecord(fields, path, recordOf(&place.Frame.Stages[from.Index]))
}

func child(parent object, key string) object {
	fields, ok := parent[key].(object)
	if !ok {
		fields = object{}
		parent[key] = fields
	}
	return fields
}

// fill sets the field that a path names, or every field if it names none.
func fill(fields object, path, all []string, get func(name string) (any, error)) (err error) {
	for _, name := range all {
		if _, have := fields[name]; !have && (len(path) == 0 || path[0] == name) {
			if fields[name], err = get(name); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *evaluator) runField(place machine.Place, name string) (any, error) {
	if name != "usage" {
		return e.runFact(place, name)
	}
	u := e.m.Usage
	return value.Normalize(object{
		"agentCalls": u.AgentCalls, "inputTokens": u.InputTokens, "outputTokens": u.OutputTokens, "costUsd": u.CostUSD, "costUnknown": u.CostUnknown,
	})
}

// A record is what expressions can know of a stage.
type record struct {
	status machine.Status
	reason machine.Reason
	visits int
	last   *machine.Result
}

func recordOf(s *machine.Stage) record { return record{s.Status, s.Failure.Reason, s.Visits, s.Last} }

// ownRecord is what bare fields refer to: in a gate the work that it checks,
// in a handoff the workflow, and in a rule the visit.
func ownRecord(place machine.Place) record {
	switch {
	case place.Plan.On != "":
		return record{status: place.Frame.Status(), reason: place.Frame.Failure.Reason}
	case place.Unit != nil:
		return record{status: machine.Succeeded, visits: place.Stage.Visits, last: place.Unit.Work}
	}
	return recordOf(place.Stage)
}

func (e *evaluator) fillRecord(fields object, path []string, r record) error {
	return fill(fields, path, recordFields, func(name string) (any, error) { return e.field(r, name) })
}

func (e *evaluator) field(r record, name string) (any, error) {
	switch name {
	case "status":
		return string(cmp.Or(r.status, machine.Pending)), nil
	case "ok":
		return r.status == machine.Succeeded, nil
	case "reason":
		return string(r.reason), nil
	case "visits":
		return r.visits, nil
	}
	switch {
	case r.last == nil:
	case name == "output":
		return e.values.Decode(r.last.Output)
	case name == "text":
		text, err := e.values.Decode(r.last.AsText())
		return value.Text(text), err
	case name == "exitCode" && r.last.ExitCode != nil:
		return *r.last.ExitCode, nil
	case name == "reverted":
		return value.Normalize(r.last.Reverted)
	}
	return nil, nil
}
