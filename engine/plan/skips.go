package plan

import (
	"fmt"
	"slices"

	"github.com/fleet/fleet/engine/expression"
)

// warnOfSkip finds a read of a field of the output of s, which fails if s was skipped.
// It is silent wherever something may have kept the run from coming to the read.
func (r *reader) warnOfSkip(read expression.Read, s *Stage) {
	if r.item || r.concluded || !r.needsOutput(read) {
		return
	}
	if how := r.scope.workflow.skips(s, r.scope.stage); how != "" {
		r.warn(read, "%q is skipped %s, and this will then fail; write output?.%s", s.Name, how, read.Path[3])
	}
}

// needsOutput reports whether a read of a stage is sure to fail if that has no output.
func (r *reader) needsOutput(read expression.Read) bool {
	return !r.guarded && len(read.Path) > 3 && r.opens(read, "stages."+read.Path[1]+".output.")
}

// skips says how a run comes to a reader, or for nil to its outputs, with s never having run. It returns "" if that is not sure.
func (w *Workflow) skips(s, reader *Stage) string {
	if reader != nil && !s.Precedes(reader) {
		return ""
	}
	if s.When != nil && s.When.program != nil && w.lastFork <= s.order {
		reads := s.When.program.Reads()
		if len(reads) > 0 && (readsOnlyParams(reads) || !w.InOneLoop(s, s)) { // on a later pass it keeps its output
			return "if its when is false"
		}
	}
	sources := w.Stages
	if reader != nil {
		sources = reader.arrivals
	}
	for _, from := range sources {
		skipsAhead := func(rule *Rule) bool {
			return reader == nil && rule.Route == End || rule.Route == Jump && rule.Target == reader
		}
		if !s.Def.Always && slices.ContainsFunc(from.Rules(), skipsAhead) && from.Precedes(s) && !w.InOneLoop(from, s) {
			return fmt.Sprintf("by a rule of %q", from.Name)
		}
	}
	return ""
}

// noteFork records a stage that has just been compiled, if a rule or a check of its may turn the run aside.
func (w *Workflow) noteFork(s *Stage) {
	if slices.ContainsFunc(s.Steps, func(step *Step) bool { return step.Kind == CheckGate }) ||
		slices.ContainsFunc(s.Rules(), func(r *Rule) bool { return r.Route != Continue && (r.Route != Loop || r.When != nil) }) {
		w.lastFork = s.order
	}
}
