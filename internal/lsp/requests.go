package lsp

import (
	"strings"

	"github.com/tliron/glsp"
	protocol "github.com/tliron/glsp/protocol_3_16"
)

// maxItems is how many completions are sent at once. The editor asks again as the word grows.
const maxItems = 200

func (s *server) complete(_ *glsp.Context, p *protocol.CompletionParams) (any, error) {
	c, err := s.cursorAt(p.TextDocumentPositionParams)
	if c == nil {
		return nil, err
	}
	found, start, end := c.symbols()
	typed, span := strings.ToLower(c.doc.text[start:c.offset]), c.doc.span(start, end)
	list, listed := protocol.CompletionList{Items: []protocol.CompletionItem{}}, map[string]bool{}
	for sym := range found {
		if sym.taken || sym.name == "" || listed[sym.name] || !hasInOrder(strings.ToLower(sym.name), typed) {
			continue
		} else if list.IsIncomplete = len(list.Items) == maxItems; list.IsIncomplete {
			break
		}
		if listed[sym.name] = true; strings.HasPrefix(c.doc.text[end:], ":") {
			sym.suffix = ""
		}
		list.Items = append(list.Items, protocol.CompletionItem{
			Label: sym.name, Kind: &sym.kind, Detail: &sym.detail, Documentation: sym.help,
			TextEdit: protocol.TextEdit{Range: span, NewText: sym.name + sym.suffix},
		})
	}
	return list, nil
}

// hasInOrder matches as loosely as editors do, so that nothing they would show is held back.
func hasInOrder(name, typed string) (found bool) {
	for _, c := range typed {
		if _, name, found = strings.Cut(name, string(c)); !found {
			return false
		}
	}
	return true
}

// symbolAt returns a nil cursor if nothing that fleet knows is written there.
func (s *server) symbolAt(at protocol.TextDocumentPositionParams) (*cursor, symbol, protocol.Range, error) {
	c, err := s.cursorAt(at)
	if c != nil {
		found, start, end := c.symbols()
		for sym := range found {
			if start < end && sym.name == c.doc.text[start:end] {
				return c, sym, c.doc.span(start, end), nil
			}
		}
	}
	return nil, symbol{}, protocol.Range{}, err
}

// hover is plain text, so that a project's words cannot become links or images.
func (s *server) hover(_ *glsp.Context, p *protocol.HoverParams) (*protocol.Hover, error) {
	c, sym, span, err := s.symbolAt(p.TextDocumentPositionParams)
	if c == nil {
		return nil, err
	}
	text := strings.TrimSpace(strings.TrimSuffix(sym.name+": "+sym.detail, ": ") + "\n\n" + sym.help)
	return &protocol.Hover{Range: &span, Contents: protocol.MarkupContent{Kind: protocol.MarkupKindPlainText, Value: text}}, nil
}

func (s *server) definition(_ *glsp.Context, p *protocol.DefinitionParams) (any, error) {
	switch c, sym, _, err := s.symbolAt(p.TextDocumentPositionParams); {
	case sym.here != nil:
		return protocol.Location{URI: c.doc.uri, Range: c.rangeOf(sym.here)}, nil
	case sym.pos.File != nil:
		return c.locate(sym.pos)
	default:
		return nil, err
	}
}
