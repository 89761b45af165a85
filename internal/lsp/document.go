package lsp

import (
	"net/url"
	"path/filepath"
	"sort"
	"strings"
	"unicode/utf16"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/internal/files"
)

// A document is one version of an open file of fleet's. It never changes.
type document struct {
	uri, path string
	kind      definitions.Kind
	version   protocol.Integer
	page
}

// documents holds the open files by their URIs.
type documents map[string]*document

// newDocument returns nil for a file that is none of fleet's.
func newDocument(item protocol.TextDocumentItem) *document {
	u, err := url.Parse(item.URI)
	if err != nil || u.Scheme != "file" {
		return nil
	}
	path := filepath.FromSlash(u.Path)
	if drive := strings.TrimPrefix(path, `\`); filepath.VolumeName(drive) != "" {
		path = drive
	}
	kind := definitions.KindOf(path)
	if kind == "" {
		return nil
	}
	// A file that is itself a link keeps its place, which gives its kind and its project.
	path = filepath.Join(files.Physical(filepath.Dir(path)), filepath.Base(path))
	return &document{item.URI, path, kind, item.Version, newPage(withLF(item.Text))}
}

func uriOf(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

// withLF changes no position, as the protocol counts each kind of line end alike.
func withLF(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

func (d document) changed(version protocol.Integer, changes []any) *document {
	for _, change := range changes {
		switch change := change.(type) {
		case protocol.TextDocumentContentChangeEventWhole:
			d.page = newPage(withLF(change.Text))
		case protocol.TextDocumentContentChangeEvent:
			start, end := d.offset(change.Range.Start), d.offset(change.Range.End)
			d.page = newPage(d.text[:start] + withLF(change.Text) + d.text[max(start, end):])
		}
	}
	d.version = version
	return &d
}

func (open documents) unsaved() map[string]string {
	texts := make(map[string]string, len(open))
	for _, d := range open {
		texts[files.Physical(d.path)] = d.text
	}
	return texts
}

// uriOf spells a path as the editor did, if it has the file open.
func (open documents) uriOf(path string) string {
	for _, d := range open {
		if d.path == path {
			return d.uri
		}
	}
	return uriOf(path)
}

// A page is a text with LF line ends. It converts between byte offsets and the protocol's UTF-16 positions.
type page struct {
	text  string
	lines []int // where each starts
}

func newPage(text string) page {
	lines, offset := make([]int, 1, strings.Count(text, "\n")+1), 0
	for line := range strings.Lines(text) {
		if offset += len(line); strings.HasSuffix(line, "\n") {
			lines = append(lines, offset)
		}
	}
	return page{text, lines}
}

// offset takes a position past the end of its line, or of the text, for that end.
func (p page) offset(at protocol.Position) int {
	if int(at.Line) >= len(p.lines) {
		return len(p.text)
	}
	start, left := p.lines[at.Line], int(at.Character)
	for i, c := range p.text[start:] {
		if left <= 0 || c == '\n' {
			return start + i
		}
		left -= utf16.RuneLen(c)
	}
	return len(p.text)
}

func (p page) position(offset int) protocol.Position {
	line, units := sort.SearchInts(p.lines, offset+1)-1, 0
	for _, c := range p.text[p.lines[line]:offset] {
		units += utf16.RuneLen(c)
	}
	return protocol.Position{Line: protocol.UInteger(line), Character: protocol.UInteger(units)}
}

func (p page) span(start, end int) protocol.Range {
	return protocol.Range{Start: p.position(start), End: p.position(end)}
}
