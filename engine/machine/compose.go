package machine

import (
	"fmt"

	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
)

// The entries of the lists that several agents, gates and items give as output.
type (
	agentEntry struct {
		Name   string      `json:"name"`
		OK     bool        `json:"ok"`
		Reason Reason      `json:"reason"`
		Output value.Value `json:"output"`
	}
	gateEntry struct {
		Name string      `json:"name"`
		OK   bool        `json:"ok"`
		Text value.Value `json:"text"`
	}
	itemEntry struct {
		Item   value.Value `json:"item"`
		OK     bool        `json:"ok"`
		Reason Reason      `json:"reason"`
		Output value.Value `json:"output"`
	}
)

// A tally adds up the results of several workers.
type tally struct {
	passed, total int
	first         Failure
	texts         []value.Value
}

func (t *tally) add(name string, r *Result) {
	t.total++
	if r.OK() {
		t.passed++
	} else if t.first.OK() || r.Final && !t.first.Final {
		t.first = r.Failure
		t.first.Message = name + ": " + r.Message
	}
}

func (t *tally) section(heading string, r *Result) {
	if len(t.texts) > 0 {
		heading = "\n\n" + heading
	}
	t.texts = append(t.texts, value.Of(heading+"\n"), r.AsText())
}

// failure is success if required workers passed, or with 0 if all did.
func (t *tally) failure(required int) Failure {
	if required > 0 && t.passed >= required && !t.first.Final {
		return Failure{}
	}
	if t.first.OK() && t.passed < required {
		return Failure{Reason: ReasonError, Message: fmt.Sprintf("workers_required is %d, but there are only %d", required, t.total)}
	}
	return t.first
}

func workResult(s *plan.Stage, v *Visit, u *Unit) *Result {
	switch s.Work {
	case 0:
		return &Result{}
	case 1:
		return u.Steps[0].Result
	}
	var agents tally
	entries := make([]agentEntry, s.Work)
	for i := range entries {
		name, r := s.Steps[i].Name, u.Steps[i].Result
		entries[i] = agentEntry{name, r.OK(), r.Reason, r.Output}
		agents.add(name, r)
		agents.section("## "+name, r)
	}
	required := v.Required
	if s.ForEach != nil {
		required = 0 // it counts items
	}
	return &Result{Failure: agents.failure(required), Output: value.Of(entries), Text: value.Join(agents.texts)}
}

// gatedResult is the work's result as its gates judge it. If some fail, the
// text is theirs, since that is what whoever handles the failure needs.
func gatedResult(s *plan.Stage, u *Unit) *Result {
	var gates tally
	entries := []gateEntry{}
	var shown, ran []int
	for i := s.Work; i < s.Work+len(s.Gates()); i++ {
		name, r := s.Steps[i].Name, u.Steps[i].Result
		if r.Omitted {
			continue
		}
		entries, ran = append(entries, gateEntry{name, r.OK(), r.AsText()}), append(ran, i)
		if gates.add(fmt.Sprintf("gate %q", name), r); !r.OK() {
			shown = append(shown, i)
		}
	}
	result := *u.Work
	result.Failure = gates.failure(0)
	if s.Work == 0 {
		result.Output = value.Of(entries)
		if result.OK() {
			shown = ran
		}
	}
	if len(shown) == 0 {
		return &result
	}
	first := u.Steps[shown[0]].Result
	result.Text, result.ExitCode = first.AsText(), first.ExitCode
	if len(shown) > 1 {
		for _, i := range shown {
			gates.section("## "+s.Steps[i].Name, u.Steps[i].Result)
		}
		result.Text = value.Join(gates.texts)
	}
	if len(result.Text) == 0 {
		result.Text = value.Of("")
	}
	return &result
}

// withdrawnResult adds to the gates' result what then became of tentative work.
func withdrawnResult(gated, withdrawal *Result) *Result {
	switch {
	case !withdrawal.OK():
		gated.Failure, gated.Text = withdrawal.Failure, withdrawal.AsText()
	case len(withdrawal.Text) > 0:
		gated.Text = value.Join([]value.Value{gated.AsText(), value.Value(`"\n"`), withdrawal.Text})
	}
	return gated
}

func visitResult(s *plan.Stage, v *Visit) *Result {
	if s.ForEach == nil {
		return v.Units[0].Result
	}
	var items tally
	var reverted []string
	entries := make([]itemEntry, len(v.Units))
	for i, u := range v.Units {
		r := u.Result
		entries[i] = itemEntry{v.Items[i], r.OK(), r.Reason, r.Output}
		items.add(fmt.Sprint("item ", i), r)
		if i > 0 {
			items.texts = append(items.texts, value.Value(`"\n"`))
		}
		items.texts = append(items.texts, r.AsText())
		reverted = append(reverted, r.Reverted...)
	}
	required := min(v.Required, len(v.Units)) // a short list fails only if an item does
	return &Result{Failure: items.failure(required), Output: value.Of(entries), Text: value.Join(items.texts), Reverted: union(nil, reverted)}
}
