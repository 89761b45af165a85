package rehearse

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
)

// An object is a YAML map that keeps its order.
type object []member

type member struct {
	key   string
	value any // an object, a *frameDraft, or data in normal form, whose lists may hold those
}

func (o *object) add(key string, value any) { *o = append(*o, member{key, value}) }

// A frameDraft holds the stubs that are being written for one run of a workflow.
type frameDraft struct {
	workflow *plan.Workflow
	stages   map[*plan.Stage]*draft
}

// A draft has an inner one for each visit, then for each item, then for each attempt, which has steps.
type draft struct {
	inner []*draft
	steps map[*plan.Step]*object
}

func (d *draft) at(i int) *draft {
	for len(d.inner) <= i {
		d.inner = append(d.inner, &draft{steps: map[*plan.Step]*object{}})
	}
	return d.inner[i]
}

func (f *frameDraft) stubs() (stubs object) {
	for _, s := range f.workflow.Stages {
		if d := f.stages[s]; d != nil {
			stubs.add(s.Name, d.list(s, "items", "attempts"))
		}
	}
	return stubs
}

// list gives the fewest stubs that say the same as the inner drafts. Levels names the lists below it.
func (d *draft) list(s *plan.Stage, levels ...string) (stubs []any) {
	for _, inner := range d.inner {
		if len(levels) == 0 {
			stubs = append(stubs, inner.attempt(s))
		} else if below := inner.list(s, levels[1:]...); len(below) > 1 {
			stubs = append(stubs, object{{levels[0], below}})
		} else {
			stubs = append(stubs, append(below, object(nil))[0])
		}
	}
	for len(stubs) > 1 && reflect.DeepEqual(stubs[len(stubs)-1], stubs[len(stubs)-2]) {
		stubs = stubs[:len(stubs)-1]
	}
	return stubs
}

func (d *draft) attempt(s *plan.Stage) (stub object) {
	gates := stubbedGates(s)
	switch {
	case !hasStubbedWork(s) && len(gates) == 1:
		return d.step(gates[0])
	case s.Work == 1:
		stub = d.step(s.Steps[0])
	default:
		d.addParts(&stub, "agents", s.Steps[:s.Work])
	}
	d.addParts(&stub, "gates", gates)
	return stub
}

func (d *draft) step(step *plan.Step) object {
	if d.steps[step] == nil {
		return nil
	}
	stub := slices.Clone(*d.steps[step])
	for i, m := range stub {
		if called, ok := m.value.(*frameDraft); ok {
			stub[i].value = called.stubs()
		}
	}
	return stub
}

// addParts adds the stubs of some steps by name or, if two have one name, in order.
func (d *draft) addParts(stub *object, key string, steps []*plan.Step) {
	var named object
	var inOrder []any
	names := map[string]bool{}
	for _, step := range steps {
		own := d.step(step)
		if names[step.Name], inOrder = true, append(inOrder, own); len(own) > 0 {
			named.add(step.Name, own)
		}
	}
	if len(named) > 0 && len(names) < len(steps) {
		stub.add(key, inOrder)
	} else if len(named) > 0 {
		stub.add(key, named)
	}
}

// maxFlow is the weight past which a list or a map is given a line for each entry.
const maxFlow = 90

// node returns the YAML of a member's value, and about how long it is on one line.
func node(data any) (n *yaml.Node, weight int) {
	n = &yaml.Node{Kind: yaml.MappingNode}
	var children []any
	switch data := data.(type) {
	case object:
		for _, m := range data {
			children = append(children, m.key, m.value)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(data)) {
			children = append(children, key, data[key])
		}
	case []any:
		n.Kind, children = yaml.SequenceNode, data
	case string:
		n = &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: strings.ToValidUTF8(data, "\uFFFD")}
		if strings.ContainsFunc(data, needsQuotes) {
			n.Style = yaml.DoubleQuotedStyle
		}
		return n, len(data)
	case nil:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: "null"}, len("null")
	default:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: value.Text(data)}, len(value.Text(data))
	}
	for _, child := range children {
		inner, more := node(child)
		n.Content, weight = append(n.Content, inner), weight+more+len(", ")
	}
	if weight <= maxFlow {
		n.Style = yaml.FlowStyle
	}
	return n, weight
}

// needsQuotes keeps text on one line, where escapes carry every character exactly.
func needsQuotes(c rune) bool { return c < ' ' || c > '~' || c == '<' }
