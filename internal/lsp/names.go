package lsp

import (
	"cmp"
	"slices"
	"strings"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/fleet/fleet/definitions"
)

// names returns the stages, definitions or params that may be named at the cursor.
func (c *cursor) names() []symbols {
	path := c.path(c.scalar)
	if c.scalar.in != nil && len(path) > 1 && path[len(path)-1] == "with" {
		return []symbols{c.arguments(path[len(path)-2])}
	} else if !c.scalar.mayBeValue {
		return nil
	}
	switch place := string(c.doc.kind) + " " + strings.Join(path, "."); place {
	case "workflow stages.after":
		return []symbols{c.stages()}
	case "workflow stages.onSuccess", "workflow stages.onSuccess.to":
		return []symbols{words("target", "continue", "end", "fail"), c.stages()}
	case "workflow stages.onFailure", "workflow stages.onFailure.to":
		return []symbols{words("target", "continue", "fail"), c.stages()}
	case "workflow stages.agents", "workflow stages.gates.judge":
		return []symbols{c.members(), c.defined(definitions.KindRole), words("agent type", definitions.AgentTypes...)}
	case "gate judge", "crew coordinator", "crew members", "crew members.role":
		return []symbols{c.defined(definitions.KindRole), words("agent type", definitions.AgentTypes...)}
	case "workflow stages.skills", "role skills", "crew members.skills":
		return []symbols{c.defined(definitions.KindSkill)}
	case "workflow stages.gates", "workflow stages.gates.use":
		return []symbols{c.defined(definitions.KindGate)}
	case "workflow stages.intake", "workflow stages.intake.use":
		return []symbols{c.defined(definitions.KindIntake)}
	case "workflow stages.workflow", "workflow handoff.workflow", "crew workflow", "test workflow", "crew workflows." + c.word(c.scalar.under):
		return []symbols{c.defined(definitions.KindWorkflow)}
	}
	return nil
}

func words(what string, names ...string) symbols {
	found := make([]symbol, len(names))
	for i, name := range names {
		found[i] = symbol{name: name, detail: what, kind: protocol.CompletionItemKindKeyword}
	}
	return slices.Values(found)
}

// stages describes each stage of the document by its keys. A stage cannot wait for itself.
func (c *cursor) stages() symbols {
	var found []symbol
	for _, key := range c.keysOf("stages") {
		if c.word(key) != "name" || key.value == nil {
			continue
		}
		last := key.in.keys[len(key.in.keys)-1]
		end := cmp.Or(last.value, last).end
		margin := "\n" + strings.Repeat(" ", key.in.column)
		found = append(found, symbol{
			name: c.written(key.value), detail: "stage", kind: protocol.CompletionItemKindFunction, here: key.value,
			help:  strings.ReplaceAll(strings.Replace(c.text[key.in.keys[0].start:end], marker, "", 1), margin, "\n"),
			taken: c.scalar != nil && c.word(c.scalar.under) == "after" && c.scalar.under.in == key.in,
		})
	}
	return slices.Values(found)
}

func (c *cursor) defined(kind definitions.Kind) symbols {
	var found []symbol
	for _, l := range c.Catalog.List(kind) {
		if l.Active {
			found = append(found, symbol{
				name: l.File.Name, detail: string(kind) + " (" + string(l.File.Tier) + ")", help: l.Description,
				kind: protocol.CompletionItemKindClass, pos: definitions.Pos{File: l.File, Line: 1, Column: 1},
			})
		}
	}
	return slices.Values(found)
}

// members returns those of the crew that the workflow is checked with.
func (c *cursor) members() symbols {
	def, _ := c.Catalog.Load(c.doc.path) // diagnostics say what is wrong with it
	w, _ := def.(*definitions.Workflow)
	var found []symbol
	if crew := c.Params(w).Crew; crew != nil {
		for _, m := range crew.Members {
			found = append(found, symbol{name: m.Name.Value, detail: m.Role.Value + " in the crew " + crew.Name, kind: protocol.CompletionItemKindClass, pos: m.Name.Pos})
		}
	}
	return slices.Values(found)
}

// arguments returns the params of the definition that is named beside the cursor's "with", which stands under a key.
func (c *cursor) arguments(under string) symbols {
	var params definitions.Params
	beside := c.scalar.under.in
	if w, _ := c.Catalog.Workflow(c.word(c.get(beside, "workflow"))); w != nil {
		params = w.Params
	} else if g, _ := c.Catalog.Gate(c.word(c.get(beside, "use"))); g != nil && under == "gates" {
		params = g.Params
	} else if i, _ := c.Catalog.Intake(c.word(c.get(beside, "use"))); i != nil {
		params = i.Params
	}
	found := make([]symbol, len(params))
	for i, p := range params {
		given := slices.ContainsFunc(c.scalar.in.keys, func(key *scalar) bool { return c.word(key) == p.Name.Value })
		found[i] = symbol{name: p.Name.Value, detail: p.Type, help: p.Description, kind: protocol.CompletionItemKindProperty, suffix: ": ", taken: given, pos: p.Name.Pos}
	}
	return slices.Values(found)
}
