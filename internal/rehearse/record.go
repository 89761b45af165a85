package rehearse

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/redact"
)

// A recorder turns a run's events into stubs, as it replays them.
type recorder struct {
	machine *machine.Machine
	values  value.Decoder
	hide    *redact.Redactor
	err     error

	path   []machine.Change
	frames map[string]*frameDraft
	tree   string     // as it was last measured
	since  []finished // the processes that have ended since then
}

type finished struct {
	step *plan.Step
	stub *object
}

func record(run Recording) (*recorder, error) {
	r := &recorder{machine: machine.New(run.Plan), values: value.Decoder{Blobs: run.Blobs}, hide: run.Redactor, frames: map[string]*frameDraft{}}
	r.machine.Notify = func(c machine.Change) { r.path = append(r.path, c) }
	r.open("", run.Plan.Root)
	for _, e := range run.Events {
		r.observe(e)
		if _, err := r.machine.Apply(e); err != nil {
			return nil, err
		}
	}
	return r, r.err
}

func (r *recorder) open(path string, w *plan.Workflow) *frameDraft {
	r.frames[path] = &frameDraft{workflow: w, stages: map[*plan.Stage]*draft{}}
	return r.frames[path]
}

func (r *recorder) observe(e machine.Event) {
	if e.Kind == machine.Measured {
		r.measured(e.Tree)
	}
	place := r.machine.Locate(e.Address)
	if place.Step == nil {
		return
	}
	var stub object
	switch step := place.Planned(); {
	case e.Kind == machine.Started && step.Kind == plan.Call:
		stub.add("stubs", r.open(e.String(), step.Callee))
	case e.Kind == machine.Held:
		stub.add("waiting", true)
	case e.Kind != machine.Finished, step.IsPure(), step.IsWorktree() && e.Result.OK():
		return
	default:
		if stub = r.stubOf(place, e.Result); step.IsProcess() {
			r.since = append(r.since, finished{step, &stub})
		}
	}
	stages := r.frames[e.Path].stages
	stages[place.Plan] = cmp.Or(stages[place.Plan], &draft{})
	stages[place.Plan].at(e.Visit - 1).at(max(e.Item-1, 0)).at(e.Attempt - 1).steps[place.Planned()] = &stub
}

// measured says so in the stubs where the tree did not do what is assumed of them.
func (r *recorder) measured(tree string) {
	writers := slices.DeleteFunc(slices.Clone(r.since), func(f finished) bool { return !changesTree(f.step) })
	if tree == r.tree {
		for _, f := range writers {
			f.stub.add("changed", false)
		}
	} else if r.tree != "" && len(writers) == 0 && len(r.since) > 0 {
		r.since[0].stub.add("changed", true)
	}
	r.tree, r.since = tree, nil
}

// stubOf says what a result has that an empty stub would not give.
func (r *recorder) stubOf(place machine.Place, result *machine.Result) (stub object) {
	step := place.Planned()
	if !result.OK() {
		stub.add("ok", false)
	}
	if code := result.ExitCode; !result.OK() && (result.Reason != usualReason(step) || code != nil && *code == 0) {
		stub.add("reason", string(result.Reason))
	}
	if code := result.ExitCode; code != nil && !reflect.DeepEqual(code, usualExitCode(step, result.Reason)) {
		stub.add("exitCode", *code)
	}
	if result.Final {
		stub.add("final", true)
	}
	output, text := r.data(result.Output), value.Text(r.data(result.AsText()))
	switch fields, _ := output.(map[string]any); {
	case step.Kind == plan.Ask:
		for _, key := range []string{"choice", "comment"} {
			if answer := value.Text(fields[key]); answer != "" {
				stub.add(key, answer)
			}
		}
		return stub
	case output != nil && (place.Plan.Schema != nil || output != any(strings.TrimRight(text, "\n")) && output != any(text)):
		if stub.add("output", output); text != value.Text(output) {
			stub.add("text", text)
		}
	case text != "":
		stub.add("text", text)
	}
	if len(result.Reverted) > 0 {
		paths, _ := value.Normalize(result.Reverted) // strings are data
		stub.add("reverted", r.hide.Data(paths))
	}
	if result.Usage.CostUSD > 0 {
		stub.add("costUsd", result.Usage.CostUSD)
	}
	return stub
}

// data decodes and redacts a value.
func (r *recorder) data(v value.Value) any {
	data, err := r.values.Decode(v)
	r.err = cmp.Or(r.err, err)
	return r.hide.Data(data)
}
