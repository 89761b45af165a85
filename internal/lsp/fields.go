package lsp

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/expression"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/files"
)

// maxDropped is how many lines that are not YAML may be left out to get at the rest.
const maxDropped = 8

// fields returns what an expression at the cursor may read, as the compiler sees it.
func (c *cursor) fields() symbols {
	return func(yield func(symbol) bool) {
		start := c.body
		if c.scalar != nil {
			start = c.scalar.start
		}
		if start > c.offset || c.scalar != nil && !c.scalar.mayBeValue {
			return
		}
		before := c.text[start:c.offset]
		inBraces := strings.LastIndex(before, "{{") > strings.LastIndex(before, "}}")
		path, ok := pathBefore(before)
		if !ok || !inBraces && c.scalar == nil {
			return
		}
		site := c.site()
		if site == nil || site.InTemplate && !inBraces {
			return
		}
		declared := c.declared(path)
		for name, t := range site.Fields(path) {
			s := declared[name]
			if s.name, s.kind = name, protocol.CompletionItemKindField; s.detail == "" {
				s.detail = describe(t)
			}
			if !yield(s) {
				return
			}
		}
	}
}

// pathBefore reads the names and indexes that lead to the last word of an expression.
// It fails if they follow something else, such as a call.
func pathBefore(text string) (path []string, ok bool) {
	text = strings.TrimRightFunc(text, inIdentifier)
	for strings.HasSuffix(text, ".") {
		text = strings.TrimRight(text, "?.")
		for strings.HasSuffix(text, "]") && strings.Contains(text, "[") {
			path, text = append(path, plan.AnyItem), strings.TrimRight(text[:strings.LastIndexByte(text, '[')], "?.")
		}
		rest := strings.TrimRightFunc(text, inIdentifier)
		if rest == text {
			return nil, false
		}
		path, text = append(path, text[len(rest):]), rest
	}
	slices.Reverse(path)
	return path, true
}

// declared returns what the document itself says of the fields that follow a path, by name.
func (c *cursor) declared(path []string) map[string]symbol {
	found := map[string]symbol{}
	switch strings.Join(path, ".") {
	case "stages":
		for s := range c.stages() {
			found[plan.Key(s.name)] = s
		}
	case "params":
		for _, key := range c.keysOf("params") {
			found[plan.Key(c.word(key))] = symbol{here: key}
		}
		for _, key := range c.scalars {
			if name := plan.Key(c.word(key.under)); key.under != nil && found[name].here == key.under && c.word(key) == "description" {
				found[name] = symbol{here: key.under, help: c.word(key.value)}
			}
		}
	}
	return found
}

func describe(t *expression.Type) string {
	switch {
	case t == nil:
		return ""
	case len(t.Enum) > 0:
		return "one of " + value.Text(t.Enum)
	}
	return t.String()
}

// site compiles the document, mended as far as it must be to parse, and returns the cursor's place in it.
func (c *cursor) site() *plan.Site {
	text, unsaved := c.mended(), c.open.unsaved()
	for range maxDropped {
		unsaved[files.Physical(c.doc.path)] = text
		p, err := c.server.Open(filepath.Dir(c.doc.path), unsaved)
		if err != nil {
			return nil // diagnostics report it
		}
		def, err := p.load(c.doc)
		problems, _ := errors.AsType[definitions.Problems](err)
		if def != nil {
			w, _ := def.(*definitions.Workflow)
			params := p.Params(w)
			params.Parsed = problems
			return plan.SiteOf(def, params, marker)
		} else if len(problems) == 0 || c.doc.kind == definitions.KindPrompt {
			return nil
		}
		text = problems[0].Pos.File.Text
		at := problems[0].Pos.Offset()
		_, after, _ := strings.Cut(text[at:], "\n")
		text = text[:strings.LastIndexByte(text[:at], '\n')+1] + after
	}
	return nil
}

// mended returns the text with its brackets closed, and a sound template in place of the cursor's scalar.
func (c *cursor) mended() string {
	mends := slices.Clone(c.mends)
	if c.scalar != nil {
		mends = append(mends, mend{c.scalar.start, c.scalar.end, `"{{ ` + marker + ` }}"`})
	}
	slices.SortStableFunc(mends, func(a, b mend) int { return a.start - b.start })
	var text strings.Builder
	done := 0
	for _, m := range mends {
		text.WriteString(c.text[done:max(m.start, done)] + m.text)
		done = max(m.end, done)
	}
	return text.String() + c.text[done:]
}
