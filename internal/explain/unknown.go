package explain

import (
	"errors"
	"fmt"
	"strings"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/expression"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
)

// params holds the params whose values are known before a run, by key.
type params map[string]any

// bind fills in defaults, but not for the params that are given something unknown.
func bind(declared definitions.Params, given map[string]any, unknown map[string]bool) params {
	known := params{}
	for _, p := range declared {
		if bound, err := (definitions.Params{p}).Bind(map[string]any{p.Key(): given[p.Key()]}); err == nil && !unknown[p.Key()] {
			known[p.Key()] = bound[p.Key()]
		}
	}
	return known
}

// arguments returns the params of the workflow or the gate that a step names.
func (p params) arguments(step *plan.Step) params {
	given, unknown := map[string]any{}, map[string]bool{}
	for _, f := range step.With.Fields() {
		data, known := p.eval(f.Value)
		given[plan.Key(f.Key)], unknown[plan.Key(f.Key)] = data, !known
	}
	return bind(step.Params, given, unknown)
}

var errUnknown = errors.New("it is not known before the run")

// scope fails an expression that reads anything but known params.
func (p params) scope(reads []expression.Read) (map[string]any, error) {
	for _, read := range reads {
		if len(read.Path) < 2 || read.Path[0] != "params" {
			return nil, errUnknown
		} else if _, ok := p[read.Path[1]]; !ok {
			return nil, errUnknown
		}
	}
	return map[string]any{"params": map[string]any(p)}, nil
}

// eval gives a template's value if it reads nothing but known params.
func (p params) eval(t *plan.Template) (data any, known bool) {
	data, err := t.Eval(p.scope)
	if err != nil {
		return nil, false
	}
	return data, true
}

// never reports whether the params alone rule a condition out.
func (p params) never(condition *plan.Template) bool {
	holds, known := p.eval(condition)
	return condition != nil && known && holds != true
}

func (p params) String() string { return value.Text(map[string]any(p)) }

func fieldOf(t *plan.Template, key string) *plan.Template {
	for _, f := range t.Fields() {
		if f.Key == key {
			return f.Value
		}
	}
	return nil
}

// A site is a stage of a workflow that was given certain params.
type site struct {
	workflow *plan.Workflow
	stage    *plan.Stage
	params   params
}

func (b *bounder) name(at site) string {
	if at.workflow == b.root {
		return at.stage.Name
	}
	return at.stage.Name + " in " + at.workflow.Def.Name
}

// unknown lists something that only a run can tell, with what it reads, and returns n.
func (b *bounder) unknown(list *[]string, at site, what string, t *plan.Template) count {
	var read []string
	_, _ = t.Eval(func(reads []expression.Read) (map[string]any, error) { // only to see the reads
		for _, r := range reads {
			read = append(read, strings.Join(r.Path, "."))
		}
		return nil, errUnknown
	})
	b.note(list, fmt.Sprintf("%s of %s, from %s", what, b.name(at), strings.Join(read, " and ")))
	return unknownCount()
}

func (b *bounder) note(list *[]string, text string) {
	if !b.noted[text] {
		b.noted[text], *list = true, append(*list, text)
	}
}
