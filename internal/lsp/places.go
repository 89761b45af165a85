package lsp

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/internal/files"
)

func (p *Project) pathOf(f *definitions.File) string {
	if filepath.IsAbs(f.Path) {
		return f.Path
	}
	return filepath.Join(p.Dir, f.Path)
}

// load returns the definition that a document is, or is a prompt file of. Where the catalog
// lists that file it comes from there, with what is wrong only beside the other files.
func (p *Project) load(d *document) (definitions.Definition, error) {
	path, kind := d.path, d.kind
	if kind == definitions.KindPrompt {
		path, kind = filepath.Dir(path)+".workflow.md", definitions.KindWorkflow
	}
	for _, l := range p.Catalog.List(kind) {
		listed := files.Physical(filepath.Dir(p.pathOf(l.File)))
		if filepath.Join(listed, filepath.Base(l.File.Path)) == path || d.kind != kind && filepath.Join(listed, l.File.Name) == filepath.Dir(d.path) {
			return l.Definition, l.Problems
		}
	}
	return p.Catalog.Load(path)
}

// A locator turns the places of one project's definitions into the protocol's.
type locator struct {
	*Project
	open   documents
	copies string
	files  map[*definitions.File]located
}

type located struct {
	uri string
	page
}

func (s *server) locator(p *Project, open documents) *locator {
	return &locator{p, open, s.Copies, map[*definitions.File]located{}}
}

// locate covers the word at a place, or else its one character.
func (l *locator) locate(pos definitions.Pos) (_ protocol.Location, err error) {
	file, seen := l.files[pos.File]
	if !seen {
		path := l.pathOf(pos.File)
		if pos.File.Tier == definitions.Bundled {
			path, err = l.copyOut(pos.File)
		}
		file = located{l.open.uriOf(filepath.Join(files.Physical(filepath.Dir(path)), filepath.Base(path))), newPage(pos.File.Text)}
		l.files[pos.File] = file
	}
	start := pos.Offset()
	rest := file.text[start:]
	size := len(rest) - len(strings.TrimLeftFunc(rest, inName))
	if c, one := utf8.DecodeRuneInString(rest); size == 0 && c != '\n' {
		size = one
	}
	return protocol.Location{URI: file.uri, Range: file.span(start, start+size)}, err
}

// copyOut gives a bundled definition a read-only file, in a folder named for its text.
func (l *locator) copyOut(f *definitions.File) (string, error) {
	path := filepath.Join(l.copies, fmt.Sprintf("%.6x", sha256.Sum256([]byte(f.Text))), f.Place())
	if text, err := os.ReadFile(path); err == nil && string(text) == f.Text {
		return path, nil
	}
	_ = os.Remove(path) // the write reports what stands in its way
	return path, cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(f.Text), 0o400))
}

func inIdentifier(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) || c == '_' }

func inName(c rune) bool { return inIdentifier(c) || c == '-' }
