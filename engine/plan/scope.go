package plan

import (
	"fmt"
	"maps"
	"sync"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/expression"
)

// A scope says what an expression may read where it is written.
type scope struct {
	params   *expression.Type
	workflow *Workflow        // nil where only params may be read
	stage    *Stage           // nil in outputs and handoffs, which may read every stage
	listed   *expression.Type // of item, in an intake's key and filter

	item      bool // item and index
	own       own
	concluded bool // status, reason and outputs of the workflow
	detached  bool // in a gate's file by itself, where its stage is unknown
	shared    bool // the text was not written for this stage alone
	guarded   bool // a condition may keep it from being evaluated
}

// own says what the stage's own fields, written bare, are those of.
type own int

const (
	ownNothing own = iota
	ownWork        // in a gate: one attempt's work
	ownVisit       // in a rule
)

var runType = sync.OnceValue(func() *expression.Type {
	usage := types{"agentCalls": intType, "inputTokens": intType, "outputTokens": intType, "costUsd": {Kind: expression.Number}, "costUnknown": boolType}
	return objectOf(types{
		"id": stringType, "workspace": stringType, "scratch": stringType, "branch": stringType,
		"base": stringType, "diff": stringType, "usage": objectOf(usage),
	})
})

var anyRecord = sync.OnceValue(func() types { return recordFields(nil) })

func isRecordField(name string) bool {
	_, ok := anyRecord()[name]
	return ok
}

// isResult reports whether a field of a stage is nil until it has done some work.
func isResult(field string) bool { return field == "output" || field == "text" || field == "exitCode" }

func paramsType(params definitions.Params, open bool) *expression.Type {
	t := &expression.Type{Kind: expression.Object, Fields: make(types, len(params)), Open: open}
	for _, p := range params {
		t.Fields[p.Key()] = paramType(p)
	}
	if len(params) == 0 {
		t.Advice = "declare it under params"
	}
	return t
}

func paramType(p *definitions.Param) *expression.Type {
	switch p.Type {
	case "string":
		return &expression.Type{Kind: expression.String, Enum: p.Enum}
	case "int":
		return &expression.Type{Kind: expression.Int, Enum: p.Enum}
	case "number":
		return &expression.Type{Kind: expression.Number}
	case "bool":
		return boolType
	case "list":
		return &expression.Type{Kind: expression.List}
	}
	return &expression.Type{}
}

// lookup returns the type of a name, and whether it is in scope. The types of
// stages and from depend on what is read of them, and are left to the reader.
func (in scope) lookup(name string) (*expression.Type, bool) {
	s, inStage := in.stage, in.stage != nil || in.detached
	switch {
	case name == "params":
		return in.params, true
	case name == "run":
		return runType(), in.workflow != nil || in.detached
	case name == "stages":
		return nil, in.workflow != nil || in.detached
	case name == "from":
		return nil, inStage
	case name == "visit":
		return intType, inStage
	case name == "index":
		return intType, in.item
	case name == "item" && in.listed != nil:
		return in.listed, true
	case name == "item" && s != nil:
		return s.item, in.item
	case name == "item":
		return nil, in.item
	case in.concluded && name == "outputs":
		return in.workflow.outputsType(), true
	case in.concluded:
		return anyRecord()[name], name == "status" || name == "reason"
	case in.own == ownWork && s != nil && s.Def.Kind == definitions.Gates && !s.flawed && isResult(name):
		return nil, false
	case name == "output" && s != nil && in.own == ownWork:
		return s.output, true
	case name == "output" && s != nil:
		return s.visitOutput(), in.own == ownVisit
	}
	return anyRecord()[name], in.own != ownNothing && isRecordField(name)
}

// addOthers adds every name in scope that names lacks, as one that may have been meant.
func (in scope) addOthers(names types) {
	all := maps.Clone(anyRecord())
	for _, name := range []string{"params", "run", "stages", "from", "visit", "item", "index", "outputs"} {
		all[name] = nil
	}
	for name := range all {
		if _, ok := in.lookup(name); ok && names[name] == nil {
			names[name] = nil
		}
	}
}

// cure says what to write for a name that is not in scope, or returns "" if it may just be misspelt.
func (in scope) cure(name string) string {
	s := in.stage
	output, bare := in.lookup("output")
	switch {
	case has(in.params, name):
		return "write params." + name
	case bare && has(output, name):
		return "write output." + name
	case in.item && s != nil && has(s.item, name):
		return "write item." + name
	case in.listed != nil:
		return "an intake's key and filter read only item and params"
	case in.detached:
	case in.workflow == nil:
		return "only params can be read here, before anything runs"
	case (name == "item" || name == "index") && s != nil && given(s.Def.ForEach):
		return "this is evaluated once for the whole stage, not for each item"
	case name == "item" || name == "index":
		return "only a stage with forEach has one"
	case in.workflow.Stage(name) != nil:
		return "write stages." + name
	case isRecordField(name) && in.own == ownWork:
		return fmt.Sprintf("the stage does no work for its gates to check; write from.%s or stages.NAME.%[1]s", name)
	case isRecordField(name) && s != nil:
		return fmt.Sprintf("it stands alone only in a rule or a gate; write from.%s or stages.NAME.%[1]s", name)
	case isRecordField(name), name == "from", name == "visit":
		return "this belongs to no stage; name one, as in stages.NAME"
	case name == "env":
		return "expressions cannot read the environment; declare a param"
	case name == "steps", name == "needs":
		return "write stages"
	case name == "inputs", name == "args":
		return "write params"
	}
	return ""
}

func has(object *expression.Type, field string) bool {
	if object == nil {
		return false
	}
	_, ok := object.Fields[field]
	return ok
}
