package lsp

import (
	"iter"
	"path/filepath"
	"strings"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/fleet/fleet/definitions"
)

// marker is put in at the cursor, so that a place where nothing is written yet has a scalar too.
const marker = "fleet0cursor0"

// A symbol is something that may be written at a cursor. Completion lists
// them all; hover and go-to-definition take the one that is written there.
type symbol struct {
	name, detail, help string
	kind               protocol.CompletionItemKind
	suffix             string          // what is written after it
	taken              bool            // it may not be written again
	pos                definitions.Pos // where another file defines it
	here               *scalar         // where this one does
}

type symbols = iter.Seq[symbol]

// A cursor is a place in a document, whose outline has the marker in it.
type cursor struct {
	*outline
	*locator
	server *server
	doc    *document
	offset int
	scalar *scalar // the one that holds the marker; nil in the body or a comment
}

// cursorAt returns nil for a document that is not open, or is none of fleet's.
func (s *server) cursorAt(at protocol.TextDocumentPositionParams) (*cursor, error) {
	open := s.documents()
	d := open[at.TextDocument.URI]
	if d == nil {
		return nil, nil
	}
	project, err := s.Open(filepath.Dir(d.path), open.unsaved())
	if err != nil {
		return nil, err
	}
	c := &cursor{locator: s.locator(project, open), server: s, doc: d, offset: d.offset(at.Position)}
	text := d.text[:c.offset] + marker + d.text[c.offset:]
	if c.outline = (&outline{text: text}); d.kind != definitions.KindPrompt {
		c.outline = newOutline(text, d.kind == definitions.KindTest)
	}
	c.scalar = c.at(c.offset)
	return c, nil
}

// symbols returns what may be written at the cursor, and the span of the document that one would take.
func (c *cursor) symbols() (found symbols, start, end int) {
	line := c.doc.text[c.doc.lines[c.doc.position(c.offset).Line]:c.offset]
	if c.offset >= c.body && c.doc.kind == definitions.KindWorkflow && strings.TrimRightFunc(line, inName) == "## " {
		return c.around(c.stages(), inName)
	}
	var lists []symbols
	if c.scalar != nil {
		lists = append(c.keys(), c.names()...)
	}
	if len(lists) == 0 {
		return c.around(c.fields(), inIdentifier)
	}
	return c.around(func(yield func(symbol) bool) {
		for _, list := range lists {
			for s := range list {
				if !yield(s) {
					return
				}
			}
		}
	}, func(r rune) bool { return inName(r) || r == '.' })
}

func (c *cursor) around(found symbols, inWord func(rune) bool) (_ symbols, start, end int) {
	text := c.doc.text
	return found, len(strings.TrimRightFunc(text[:c.offset], inWord)), len(text) - len(strings.TrimLeftFunc(text[c.offset:], inWord))
}

// written returns a scalar's text as the document has it.
func (c *cursor) written(s *scalar) string { return strings.Replace(c.word(s), marker, "", 1) }

// rangeOf returns a scalar's place in the document.
func (c *cursor) rangeOf(s *scalar) protocol.Range {
	unmarked := func(offset int) int { return max(offset-len(marker), min(offset, c.offset)) }
	return c.doc.span(unmarked(s.start), unmarked(s.end))
}
