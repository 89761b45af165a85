package plan

import (
	"maps"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/expression"
)

// A scope says what an expression may read where it is written.
type scope struct {
	params   definitions.Params
	workflow *Workflow // nil where only params may be read
	stage    *Stage    // nil in outputs and handoffs, which may read every stage

	item      bool // item and index
	own       bool // the stage's own fields, bare
	ownWork   bool // those fields are of one attempt's work, not of the visit
	concluded bool // status, reason and outputs of the workflow
	// detached checks a gate's file by itself, where its stage is unknown.
	detached bool
	// unordered is set when the graph is broken, and says nothing about races.
	unordered bool
}

type types = map[string]*expression.Type

var (
	stringType = &expression.Type{Kind: expression.String}
	intType    = &expression.Type{Kind: expression.Int}
	boolType   = &expression.Type{Kind: expression.Bool}
	statusType = &expression.Type{Kind: expression.String, Enum: []any{"pending", "succeeded", "failed", "skipped", "blocked", "cancelled"}}
	reasonType = &expression.Type{Kind: expression.String, Enum: []any{
		"", "exit", "gate", "timeout", "stalled", "invalid-output", "rejected", "exhausted", "no-progress", "conflict", "budget", "quota", "auth", "error",
	}}
)

func objectOf(fields types) *expression.Type {
	return &expression.Type{Kind: expression.Object, Fields: fields}
}

func listOf(elem *expression.Type) *expression.Type {
	return &expression.Type{Kind: expression.List, Elem: elem}
}

func recordFields(output *expression.Type) types {
	return types{
		"status": statusType, "ok": boolType, "reason": reasonType, "visits": intType,
		"output": output, "text": stringType, "exitCode": intType, "reverted": listOf(stringType),
	}
}

func runType() *expression.Type {
	usage := types{"agentCalls": intType, "inputTokens": intType, "outputTokens": intType, "costUsd": {Kind: expression.Number}, "costUnknown": boolType}
	return objectOf(types{
		"id": stringType, "workspace": stringType, "scratch": stringType, "branch": stringType,
		"base": stringType, "diff": stringType, "usage": objectOf(usage),
	})
}

func paramType(p *definitions.Param) *expression.Type {
	kinds := map[string]expression.Kind{"string": expression.String, "int": expression.Int, "number": expression.Number, "bool": expression.Bool, "list": expression.List}
	t := &expression.Type{Kind: kinds[p.Type]}
	if t.Kind == expression.String {
		t.Enum = p.Enum
	}
	return t
}

// visitOutput is the type of stages.NAME.output.
func (s *Stage) visitOutput() *expression.Type {
	if s.Def.ForEach.Pos.File == nil {
		return s.output
	}
	return listOf(objectOf(types{"item": s.item, "ok": boolType, "reason": reasonType, "output": s.output}))
}

// names returns the type of all that a program may read, filled in as far as
// it does read. It reports the reads that would race, and notes what is read.
func (c *compiler) names(program *expression.Program, text definitions.Text, in scope) *expression.Type {
	names := in.bareNames()
	for _, read := range program.Reads() {
		if _, ok := names[read.Path[0]]; !ok {
			continue
		}
		switch rest := read.Path[1:]; read.Path[0] {
		case "params":
			params := make(types, len(in.params))
			for _, p := range in.params {
				params[p.Key()] = paramType(p)
			}
			names["params"] = objectOf(params)
		case "run":
			names["run"] = runType()
			c.plan.ReadsDiff = c.plan.ReadsDiff || covers(rest, "diff")
		case "stages":
			if !in.detached {
				c.readStage(names["stages"], rest, text.At(read.Offset), in)
			}
		case "from":
			names["from"] = in.fromType(covers(rest, "output"))
		case "output":
			if in.stage != nil {
				in.stage.OutputRead = true
			}
		}
	}
	return objectOf(names)
}

// covers reports whether reading this path of a record reads the field.
func covers(path []string, field string) bool { return len(path) == 0 || path[0] == field }

func (in scope) bareNames() types {
	names := types{"params": nil}
	if in.workflow == nil && !in.detached {
		return names
	}
	names["run"], names["stages"] = nil, &expression.Type{Kind: expression.Object, Fields: types{}, Open: true}
	var item, output *expression.Type
	if s := in.stage; s != nil {
		if item, output = s.item, s.output; !in.ownWork {
			output = s.visitOutput()
		}
	}
	if in.stage != nil || in.detached {
		names["from"], names["visit"] = nil, intType
	}
	if in.item || in.detached {
		names["item"], names["index"] = item, intType
	}
	if in.own {
		maps.Copy(names, recordFields(output))
	}
	if in.concluded {
		names["status"], names["reason"], names["outputs"] = statusType, reasonType, in.workflow.outputsType()
	}
	return names
}

func (c *compiler) readStage(stages *expression.Type, path []string, pos definitions.Pos, in scope) {
	if len(path) == 0 {
		c.problems.Errorf(pos, "name the stage, as in stages.NAME, so that what is read can be checked")
		return
	}
	w, reader := in.workflow, in.stage
	s := w.Stage(path[0])
	if s == nil || s.On != "" {
		c.problems.Errorf(pos, "there is no stage %q%s", path[0], c.stageHint(w, path[0]))
		return
	}
	stages.Fields[path[0]] = objectOf(recordFields(s.visitOutput()))
	s.OutputRead = s.OutputRead || covers(path[1:], "output")
	switch {
	case reader == nil, in.unordered, c.Unchecked, s.leadsTo(reader):
	case !reader.Precedes(s):
		c.problems.Errorf(pos, "%q does not wait for %q, so reading it would be a race; add it to after", reader.Name, s.Name)
	case !w.InOneLoop(reader, s):
		c.problems.Errorf(pos, "%q runs after %q and no loop leads back, so there is never anything to read", s.Name, reader.Name)
	}
}

// fromType is the type of from, whose output is known when only one stage can be it.
func (in scope) fromType(readsOutput bool) *expression.Type {
	var sources []*Stage
	if in.stage != nil {
		if sources = in.stage.arrivals; in.stage.From != nil {
			sources = append([]*Stage{in.stage.From}, sources...)
		}
	}
	var output *expression.Type
	for _, s := range sources {
		s.OutputRead = s.OutputRead || readsOutput
	}
	if len(sources) == 1 {
		output = sources[0].visitOutput()
	}
	fields := recordFields(output)
	fields["name"] = stringType
	return objectOf(fields)
}

func (w *Workflow) outputsType() *expression.Type {
	fields := types{}
	for _, f := range w.Outputs {
		fields[f.Key] = f.Value.typ
	}
	return objectOf(fields)
}
