package rehearse

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/redact"
)

// A Recording is a real run that has succeeded or failed, or is waiting.
type Recording struct {
	Plan     *plan.Plan
	Events   []machine.Event
	Blobs    value.Blobs
	Redactor *redact.Redactor
	// Fact returns a field of run. It is asked only if the case needs it to pass.
	Fact func(name string) (string, error)
}

// A Written is a case made from a run.
type Written struct {
	workflow, name              string
	params, run, stubs, expects object

	// Failures say why it does not pass, if it does not.
	Failures definitions.Problems
}

// FromRun writes the case that goes as a run did, and tries it on a plan: the
// run's own, or that of its workflow as it is now.
func FromRun(ctx context.Context, name string, run Recording, now *plan.Plan) (*Written, error) {
	r, err := record(run)
	if err != nil {
		return nil, err
	}
	w := &Written{workflow: run.Plan.Root.Def.Name, name: name, params: r.params(), stubs: r.frames[""].stubs(), expects: r.expectations()}
	outputs, _ := r.data(r.machine.Root().Outputs).(map[string]any)
	if r.err != nil {
		return nil, r.err
	}
	result, err := w.try(ctx, now)
	// The case stays free of what is particular to the run, unless its path depends on that.
	if err == nil && len(w.Failures) > 0 && result.facts["diff"] {
		w.run = object{{"diff", ""}}
		result, err = w.try(ctx, now)
	}
	for known := 0; err == nil && len(w.Failures) > 0 && len(result.facts) > known; {
		w.run, known = nil, len(result.facts)
		for _, name := range slices.Sorted(maps.Keys(result.facts)) {
			fact, err := run.Fact(name)
			if err != nil {
				return nil, err
			}
			w.run.add(name, run.Redactor.String(fact))
		}
		result, err = w.try(ctx, now)
	}
	if err != nil || len(w.Failures) > 0 {
		return w, err
	}
	return w, w.expectOutputs(ctx, now, outputs, result.outputs)
}

// expectOutputs adds the outputs that the stubs give again. One that tells of the diff or the cost may differ.
func (w *Written) expectOutputs(ctx context.Context, p *plan.Plan, actual, stubbed map[string]any) error {
	same := maps.Clone(actual)
	maps.DeleteFunc(same, func(name string, output any) bool {
		_, kept := stubbed[name]
		return !kept || !reflect.DeepEqual(output, stubbed[name])
	})
	if len(same) == 0 {
		return nil
	}
	w.expects.add("outputs", same)
	_, err := w.try(ctx, p)
	if len(w.Failures) > 0 { // an output looks like a match of text
		w.expects, w.Failures = w.expects[:len(w.expects)-1], nil
	}
	return err
}

// params returns those that differ from their defaults.
func (r *recorder) params() (params object) {
	given := plan.InputsOf(r.data(r.machine.Root().Inputs)).With
	for _, p := range r.machine.Plan.Root.Def.Params {
		if defaults, _ := (definitions.Params{p}).Bind(nil); !reflect.DeepEqual(given[p.Key()], defaults[p.Key()]) {
			params.add(p.Name.Value, given[p.Key()])
		}
	}
	return params
}

func (r *recorder) expectations() (expects object) {
	root, status := r.machine.Root(), r.machine.Status
	if status == machine.Running {
		status = machine.Waiting
	}
	if expects.add("status", string(status)); status == machine.Failed {
		expects.add("reason", string(root.Failure.Reason))
	}
	var visits, stages object
	all := standings(r.machine, r.path)
	for _, s := range root.Workflow.Stages {
		stands := all[trailOf(s.Name)]
		if visits.add(s.Name, stands.visits); stands.status != machine.Succeeded {
			stages.add(s.Name, string(cmp.Or(stands.status, machine.Pending)))
		}
	}
	if expects.add("visits", visits); stages != nil {
		expects.add("stages", stages)
	}
	return expects
}

// try runs the case from its text, and sets its Failures.
func (w *Written) try(ctx context.Context, p *plan.Plan) (*Result, error) {
	t := definitions.ParseTest("the case", w.File())
	if w.Failures = slices.Concat(t.Problems, Check(t, p.Root)); len(w.Failures) > 0 {
		return &Result{}, nil
	}
	result, err := Run(ctx, p, t.Cases[0])
	if err == nil {
		w.Failures = result.Failures
	}
	return result, err
}

// File returns a whole test file that holds the case.
func (w *Written) File() string {
	return encode(object{{"workflow", w.workflow}}) + "cases:\n" + w.entry("  ")
}

// entry returns the case as an item of a list.
func (w *Written) entry(indent string) string {
	c := object{{"name", w.name}}
	for _, m := range (object{{"params", w.params}, {"run", w.run}, {"stubs", w.stubs}, {"expect", w.expects}}) {
		if len(m.value.(object)) > 0 {
			c = append(c, m)
		}
	}
	return indent + "- " + strings.ReplaceAll(strings.TrimSuffix(encode(c), "\n"), "\n", "\n"+indent+"  ") + "\n"
}

func encode(o object) string {
	var text strings.Builder
	root, _ := node(o)
	root.Style = 0
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	_ = encoder.Encode(root) // a node of valid text always encodes
	return text.String()
}
