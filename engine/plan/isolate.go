package plan

import (
	"cmp"
	"slices"

	"github.com/fleet/fleet/definitions"
)

// OpenName is the name of the stage that opens an isolated workflow's worktree.
const OpenName = "worktree:open"

const commitName = "worktree:commit"

// isolate adds the stages that open and commit a workflow's worktree, around its handoffs.
func (c *compiler) isolate(w *Workflow, onParams scope, handoffs func()) {
	def := w.Def
	if def.Isolated() {
		w.noteEffect(def.Isolation.Pos, "makes a worktree and a branch")
	} else if !c.Isolate || c.stack[0] != def {
		handoffs()
		return
	}
	name := Field{InValue, literal(def.Name)}
	w.Open = w.addOwn(OpenName, "start", &Step{
		Kind: OpenWorktree, Inputs: object(name, Field{inBase, c.value(def.Base, onParams, asText)}), Limits: object(Field{InTimeout, w.timeout}),
	})
	commit := &Step{Kind: CommitWorktree, Inputs: object(name)}
	w.addOwn(commitName, "always", commit)
	handoffs()
	if slices.ContainsFunc(def.Handoffs, func(h *definitions.Handoff) bool { return h.Webhook == nil }) {
		w.addOwn(commitName+":2", "always", commit)
	}
}

func (w *Workflow) addOwn(name, on string, step *Step) *Stage {
	pos := cmp.Or(w.Def.Isolation.Pos, definitions.Pos{File: w.Def.File, Line: 1, Column: 1})
	s := w.addAfterOutputs(&definitions.Stage{Name: definitions.Text{Value: name, Pos: pos}}, on)
	s.Steps = []*Step{step}
	return s
}

// addAfterOutputs adds a stage that was not declared. It waits for the one before it in Closing.
func (w *Workflow) addAfterOutputs(def *definitions.Stage, on string) *Stage {
	s := w.add(def)
	s.On, s.Work = on, 1
	if closing := w.Closing(); len(closing) > 1 {
		connect(closing[len(closing)-2], s)
	}
	return s
}

// Closing returns the stages that run one after another once the outputs are known.
func (w *Workflow) Closing() []*Stage {
	if w.Open != nil {
		return w.Stages[w.Declared+1:]
	}
	return w.Stages[w.Declared:]
}

// tentative adds the step that follows the gates of a stage whose work may be withdrawn.
func (c *compiler) tentative(s *Stage) {
	switch def := s.Def; {
	case def.Tentative == nil || def.Kind != definitions.Agents || s.flawed:
	case s.Work != 1 || s.Steps[0].Role == nil || !s.Steps[0].Edits() || len(def.Gates) == 0:
		c.problems.Errorf(def.Tentative.Pos, `"tentative" needs a stage with gates and just one agent, which can edit`)
	default:
		s.Steps = append(s.Steps, &Step{Kind: Withdraw, Name: "keep or withdraw"})
	}
}

// Gates returns the steps that check the stage's work.
func (s *Stage) Gates() []*Step {
	if last := len(s.Steps) - 1; last >= 0 && s.Steps[last].Kind == Withdraw {
		return s.Steps[s.Work:last]
	}
	return s.Steps[s.Work:]
}

// Edits reports whether the step is an agent that gets a worktree of its own when
// another could be at work. One that only takes notes does not: git may ignore them.
func (s *Step) Edits() bool {
	if s.Kind != Agent {
		return false
	}
	p := s.Role.Profile
	return p.CanWrite && (p.WriteScopes == nil || p.CanShell)
}

// Shares reports whether the step calls a workflow that works in its caller's tree.
func (s *Step) Shares() bool { return s.Callee != nil && s.Callee.Open == nil }

// MayBranch reports whether running the stage may make a worktree, for its workflow or for an agent.
func (s *Stage) MayBranch() bool {
	return s.Steps[0].Kind == OpenWorktree || s.edits() && (s.Rivalled || s.ForEach != nil || s.Def.Parallel != nil || s.Def.Tentative != nil)
}

func (s *Stage) edits() bool {
	return slices.ContainsFunc(s.Steps, func(step *Step) bool {
		return step.Edits() || step.Shares() && step.Callee.edits
	})
}

// markRivals finds the stages that edit and are in no order with another that does.
// Number them as they stand in order: one follows all those before it exactly
// if each of them leads to one that is no later than it, and likewise backwards.
func (w *Workflow) markRivals(order []*Stage) {
	w.edits = slices.ContainsFunc(w.Stages, (*Stage).edits)
	if !w.edits || w.unordered {
		return
	}
	backward := slices.Clone(order)
	slices.Reverse(backward)
	markUnled(order, func(s *Stage) []*Stage { return s.Next })
	markUnled(backward, func(s *Stage) []*Stage { return s.After })
}

// markUnled marks each editing stage that some earlier one does not lead to by the edges.
func markUnled(order []*Stage, edges func(*Stage) []*Stage) {
	nearest := make([]int, len(order)) // by Index: the place of the first editor that it is or leads to
	beyond := make([]int, len(order))  // by place: the same, leaving itself out
	for place, s := range slices.Backward(order) {
		beyond[place] = len(order)
		for _, next := range edges(s) {
			beyond[place] = min(beyond[place], nearest[next.Index])
		}
		if nearest[s.Index] = beyond[place]; s.edits() {
			nearest[s.Index] = place
		}
	}
	furthest := 0
	for place, s := range order {
		if s.edits() {
			s.Rivalled = s.Rivalled || furthest > place
			furthest = max(furthest, beyond[place])
		}
	}
}
