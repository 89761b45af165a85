package machine

import (
	"strconv"

	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
)

// fill begins units up to the visit's concurrency, and ends it when all are over.
func (m *Machine) fill(n node) {
	v := n.Visit
	total := 1
	if n.plan.ForEach != nil {
		total = len(v.Items)
	}
	for len(v.Units) < total && v.Active < max(1, v.Concurrency) {
		u := &Unit{Attempt: 1, Steps: make([]Step, len(n.plan.Steps))}
		if n.Last != nil {
			u.Told = n.Last.Reverted
		}
		v.Units = append(v.Units, u)
		v.Active++
		at := n.unitAddress(len(v.Units) - 1)
		for at.Step = range n.plan.Work {
			u.Steps[at.Step].Session = n.Sessions[n.sessionKey(at)]
		}
		m.advance(n, at)
	}
	if v.Active > 0 {
		return
	}
	result := visitResult(n.plan, v)
	if v.Artifact != "" {
		if m.Artifacts == nil {
			m.Artifacts = map[string]value.Value{}
		}
		m.Artifacts[v.Artifact] = result.AsText()
	}
	m.visited(n, result)
}

func (n node) unitAddress(index int) Address {
	at := n.address(n.Visits)
	if at.Attempt = n.Visit.Units[index].Attempt; n.plan.ForEach != nil {
		at.Item = index + 1
	}
	return at
}

// unit returns the unit whose present attempt has this address, or nil.
func (n node) unit(at Address) *Unit {
	index := max(at.Item-1, 0)
	if n.Visit == nil || index >= len(n.Visit.Units) {
		return nil
	}
	u, want := n.Visit.Units[index], n.unitAddress(index)
	if want.Step = at.Step; want != at || at.Step < 0 || at.Step >= len(u.Steps) {
		return nil
	}
	return u
}

// sessionKey names one agent's conversation about one item, across visits.
func (n node) sessionKey(at Address) string {
	key := strconv.Itoa(at.Step)
	if at.Item > 0 && n.plan.Def.ContinueSession {
		key += " " + string(n.Visit.Items[at.Item-1])
	}
	return key
}

func (m *Machine) stepEvent(n node, e Event) error {
	u := n.unit(e.Address)
	if u == nil {
		return errUnexpected
	}
	step, planned := &u.Steps[e.Step], n.plan.Steps[e.Step]
	queued, held := step.Phase == StepQueued, step.Phase == StepHeld
	inFlight := step.Phase == StepStarted && planned.Kind != plan.Call
	switch {
	case e.Kind == Started && queued:
		step.Phase, step.Inputs = StepStarted, e.Inputs
		if planned.Kind == plan.Call {
			m.open(&Frame{Workflow: planned.Callee, Path: e.String(), Caller: e.Address, Inputs: e.Inputs, Once: n.once(), Began: e.Elapsed})
		}
	case e.Kind == Released && held:
		m.start(step, e.Address)
	case e.Result == nil:
		return errUnexpected
	case e.Kind == Finished && (queued || inFlight || held):
		m.account(u, e)
		m.finish(n, e.Address, e.Result)
	case e.Kind == Held && (queued || inFlight):
		m.account(u, e)
		if step.Phase, step.Hold, step.Result = StepHeld, e.Hold, e.Result; queued {
			step.Inputs = e.Inputs
		}
		if step.Holds == nil {
			step.Holds = map[Hold]int{}
		}
		step.Holds[e.Hold]++
	case e.Kind == Interrupted && inFlight:
		m.account(u, e)
		if n.once() && planned.IsProcess() && !planned.IsWorktree() && (!planned.IsGate() || n.plan.Work == 0) {
			step.Phase, step.Hold, step.Result = StepHeld, Uncertain, e.Result
		} else {
			m.start(step, e.Address)
		}
	default:
		return errUnexpected
	}
	return nil
}

func (n node) once() bool { return n.plan.Def.Once || n.frame.Once }

// account keeps what a step spent and what it had put back, whatever its outcome.
func (m *Machine) account(u *Unit, e Event) {
	m.Usage.Add(e.Result.Usage)
	for f := m.Frames[e.Path]; f.Path != ""; f = m.Frames[f.Caller.Path] {
		f.Usage.Add(e.Result.Usage)
	}
	if paths := e.Result.Reverted; len(paths) > 0 {
		u.Reverted = union(u.Reverted, paths)
		m.Reverts = append(m.Reverts, Revert{At: e.Address, Paths: paths, Reapply: e.Result.Reapply})
	}
}

func (m *Machine) start(step *Step, at Address) {
	step.Phase, step.Hold, step.Result = StepQueued, "", nil
	m.commands = append(m.commands, Command{Start, at})
}

func (m *Machine) finish(n node, at Address, result *Result) {
	u := n.unit(at)
	step := &u.Steps[at.Step]
	step.Phase, step.Result, step.Inputs, step.Hold = StepDone, result, nil, ""
	u.Reverted = union(u.Reverted, result.Reverted)
	if n.plan.Def.ContinueSession && result.Session != "" {
		if n.Sessions == nil {
			n.Sessions = map[string]string{}
		}
		n.Sessions[n.sessionKey(at)] = result.Session
	}
	if m.advance(n, at); u.Result != nil {
		n.Visit.Active--
		m.fill(n)
	}
}

// advance starts the next steps of an attempt, retries it, or sets the unit's Result.
func (m *Machine) advance(n node, at Address) {
	at.Step = 0
	u, work := n.unit(at), n.plan.Work
	if m.proceed(u, at, 0, work, n.Visit.Parallel) {
		return
	}
	if u.Work == nil {
		u.Work = workResult(n.plan, n.Visit, u)
	}
	result := u.Work
	if result.OK() && work < len(u.Steps) {
		if m.proceed(u, at, work, len(u.Steps), false) {
			return
		}
		if result = gatedResult(n.plan, u); n.Visit.Tentative {
			result = withdrawnResult(result, u.Steps[len(u.Steps)-1].Result)
		}
	}
	if result.OK() || result.Final || u.Attempt > n.Visit.Retries {
		final := *result
		final.Reverted, final.Reapply, final.Session, final.Usage = u.Reverted, "", "", Usage{}
		*u = Unit{Attempt: u.Attempt, Result: &final}
		return
	}
	u.retry(work, result)
	at.Attempt = u.Attempt
	m.advance(n, at)
}

// proceed starts steps [from, to) in turn or at once, and reports whether any is not done.
func (m *Machine) proceed(u *Unit, at Address, from, to int, parallel bool) (busy bool) {
	for at.Step = from; at.Step < to && (parallel || !busy); at.Step++ {
		step := &u.Steps[at.Step]
		if step.Phase == StepIdle {
			m.start(step, at)
		}
		busy = busy || step.Phase != StepDone
	}
	return busy
}

// retry readies the next attempt. After a failed gate all the work is done
// again, in the same conversations; otherwise only the steps that failed.
func (u *Unit) retry(work int, failed *Result) {
	gated := u.Work.OK()
	if gated {
		u.Feedback = failed.AsText()
	}
	u.Attempt, u.Work, u.Told = u.Attempt+1, nil, nil
	for i, step := range u.Steps {
		if step.Result != nil {
			u.Told = union(u.Told, step.Result.Reverted)
		}
		switch {
		case i >= work:
			u.Steps[i] = Step{}
		case gated && step.Result.OK():
			u.Steps[i] = Step{Session: step.Result.Session}
		case !step.Result.OK():
			u.Steps[i] = Step{Session: step.Session, Steers: step.Steers}
		}
	}
}
