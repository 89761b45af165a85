package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fleet/fleet/engine/expression"
)

// A reader works out the types of what one program reads. It finds the reads
// that are out of scope or would race, and notes in the plan what is read.
type reader struct {
	*compiler
	scope
	source string
	names  types
	// tests says that the program is no template.
	tests bool

	errs    []expression.Error
	warning expression.Error // one is enough for a text
}

func (r *reader) fail(read expression.Read, format string, args ...any) {
	r.errs = append(r.errs, expression.Error{Offset: read.Offset, Message: fmt.Sprintf(format, args...)})
}

func (r *reader) warn(read expression.Read, format string, args ...any) {
	if r.warning.Message == "" && !r.shared && !r.scope.workflow.rulesLost {
		r.warning = expression.Error{Offset: read.Offset, Message: fmt.Sprintf(format, args...)}
	}
}

// read returns the type of the scope, filled in as far as it is read.
func (r *reader) read(reads []expression.Read) *expression.Type {
	r.names = types{}
	var from []expression.Read
	complete := true
	for _, read := range reads {
		name, s := read.Path[0], r.scope.stage
		t, ok := r.lookup(name)
		switch {
		case !ok:
			complete = r.excuse(read) && complete
			continue
		case name == "stages" && !r.detached:
			r.readStage(read)
			continue
		case name == "from":
			from = append(from, read)
		case name == "run":
			r.plan.ReadsDiff = r.plan.ReadsDiff || covers(read.Path[1:], "diff")
		case name == "output" && s != nil:
			s.OutputRead = true
		case name == "text" && s != nil:
			s.TextTested = s.TextTested || r.tests
		}
		r.names[name] = t
	}
	if from != nil {
		r.names["from"] = r.readFrom(from)
	}
	if !complete {
		r.addOthers(r.names)
	}
	return objectOf(r.names)
}

// excuse deals with a name that is not in scope, if there is more to say than that it is unknown.
func (r *reader) excuse(read expression.Read) bool {
	name, s := read.Path[0], r.scope.stage
	if s != nil && s.flawed && !given(s.Def.ForEach) && (name == "item" || name == "index") {
		s.forEachLost = true
	} else if cure := r.cure(name); cure != "" && !r.Unchecked && !strings.HasSuffix(r.source[:read.Offset], "-") {
		r.fail(read, "unknown name %q; %s", name, cure)
	} else {
		return false
	}
	r.names[name] = nil
	return true
}

// covers reports whether reading this path of a record reads the field.
func covers(path []string, field string) bool { return len(path) == 0 || path[0] == field }

func (r *reader) readStage(read expression.Read) {
	if r.names["stages"] == nil {
		r.names["stages"] = &expression.Type{Kind: expression.Object, Fields: types{}, Open: true}
	}
	if len(read.Path) == 1 {
		r.fail(read, "name the stage, as in stages.NAME, so that what is read can be checked")
		return
	}
	w, name := r.scope.workflow, read.Path[1]
	s := w.Stage(name)
	if s == nil || s.On != "" {
		hint := ""
		if len(r.errs) < maxHinted {
			hint = r.stageHint(w, name)
		}
		r.fail(read, "there is no stage %q%s", name, hint)
		return
	}
	r.names["stages"].Fields[name] = objectOf(recordFields(s.visitOutput()))
	s.OutputRead = s.OutputRead || covers(read.Path[2:], "output")
	s.TextTested = s.TextTested || r.tests && covers(read.Path[2:], "text")
	if w.unordered || r.Unchecked {
		return
	}
	if r.warnOfSkip(read, s); r.scope.stage != nil {
		r.checkOrder(read, s)
	}
}

// checkOrder holds a read of s against the place of the stage that reads it.
func (r *reader) checkOrder(read expression.Read, s *Stage) {
	w, self, field := r.scope.workflow, r.scope.stage, read.Path[2:]
	switch {
	case s == self:
		if len(field) > 0 && isResult(field[0]) && r.own != ownVisit && !w.InOneLoop(s, s) {
			cure := ""
			if r.own == ownWork && s.Work > 0 {
				cure = "; for the work that the gate checks, write just " + field[0]
			}
			r.warn(read, "this is always nil, as no loop leads back to %q%s", s.Name, cure)
		}
	case s.Precedes(self), s.Index < self.mayFollow:
	case !self.Precedes(s):
		if self.Index >= s.mayFollow {
			r.fail(read, "%q does not wait for %q, so reading it would be a race; add it to after", self.Name, s.Name)
		}
	case w.rulesLost:
	case !w.InOneLoop(self, s):
		r.fail(read, "%q runs after %q and no loop leads back, so there is never anything to read", s.Name, self.Name)
	case !self.jumped && r.needsOutput(read):
		r.warn(read, "%q has not run on the first pass, so this will fail; write output?.%s", s.Name, field[1])
	}
}

// opens reports whether an expression starts with a read that is spelt so.
func (r *reader) opens(read expression.Read, spelling string) bool {
	before := strings.TrimRight(r.source[:read.Offset], " ")
	return (before == "" || strings.HasSuffix(before, "{{")) && strings.HasPrefix(r.source[read.Offset:], spelling)
}

// readFrom returns the type of from, which covers each stage that can be it.
func (r *reader) readFrom(reads []expression.Read) *expression.Type {
	fields := recordFields(nil)
	fields["name"] = stringType
	s := r.scope.stage
	if s == nil {
		return objectOf(fields)
	}
	sources := s.arrivals
	if s.From != nil {
		sources = append([]*Stage{s.From}, sources...)
	} else if len(sources) == 0 {
		r.warn(reads[0], "%q waits for nothing and no rule leads to it, so from is empty", s.Name)
	}
	readsOutput := slices.ContainsFunc(reads, func(read expression.Read) bool { return covers(read.Path[1:], "output") })
	readsWhole := slices.ContainsFunc(reads, func(read expression.Read) bool { return covers(read.Path[1:], "output") && len(read.Path) <= 2 })
	testsText := r.tests && slices.ContainsFunc(reads, func(read expression.Read) bool { return covers(read.Path[1:], "text") })
	var names []any
	var outputs, withFields []*expression.Type
	for _, source := range sources {
		source.OutputRead, source.TextTested = source.OutputRead || readsOutput, source.TextTested || testsText
		output := source.visitOutput()
		if names, outputs = append(names, source.Name), append(outputs, output); output == nil || output.Fits(expression.Object) {
			withFields = append(withFields, output)
		}
	}
	if !readsWhole && withFields != nil {
		outputs = withFields // a field can only be meant of these
	}
	if len(sources) > 0 && !r.scope.workflow.rulesLost {
		if fields["output"] = expression.Join(outputs...); !r.shared {
			fields["name"] = &expression.Type{Kind: expression.String, Enum: names}
		}
	}
	return objectOf(fields)
}
