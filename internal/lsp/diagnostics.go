package lsp

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/sourcegraph/jsonrpc2"
	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/internal/rehearse"
)

// findings holds diagnostics by the URI of their file.
type findings map[string][]protocol.Diagnostic

// publish checks the open documents, and withdraws what is no longer found. It returns what the editor then shows.
func (s *server) publish(ctx context.Context, conn *jsonrpc2.Conn, shown findings) findings {
	open := s.documents()
	found := s.diagnose(open)
	if len(s.changed) > 0 { // their places may have moved
		return shown
	}
	all := maps.Clone(shown)
	maps.Copy(all, found)
	for _, uri := range slices.Sorted(maps.Keys(all)) {
		message := protocol.PublishDiagnosticsParams{URI: uri, Diagnostics: append([]protocol.Diagnostic{}, found[uri]...)}
		if d := open[uri]; d != nil {
			message.Version = new(protocol.UInteger(d.version))
		}
		_ = conn.Notify(ctx, protocol.ServerTextDocumentPublishDiagnostics, message) // Serve sees that the editor has gone
	}
	return found
}

// diagnose gives each open document an entry, and so too any other file in which checking one finds a fault.
func (s *server) diagnose(open documents) findings {
	type finding struct {
		at      protocol.Location
		message string
	}
	found, seen := findings{}, map[finding]bool{}
	add := func(at protocol.Location, message string, severity protocol.DiagnosticSeverity) {
		if !seen[finding{at, message}] {
			seen[finding{at, message}] = true
			found[at.URI] = append(found[at.URI], protocol.Diagnostic{Range: at.Range, Severity: &severity, Source: new("fleet"), Message: message})
		}
	}
	projects := map[string]*Project{}
	for _, uri := range slices.Sorted(maps.Keys(open)) {
		d := open[uri]
		found[uri] = append([]protocol.Diagnostic{}, found[uri]...)
		var err error
		dir := filepath.Dir(d.path)
		if projects[dir] == nil {
			projects[dir], err = s.Open(dir, open.unsaved())
		}
		if err == nil {
			err = s.locator(projects[dir], open).check(d, add)
		}
		if err != nil {
			add(protocol.Location{URI: uri}, "this cannot be checked: "+err.Error(), protocol.DiagnosticSeverityError)
		}
	}
	return found
}

func (l *locator) check(d *document, report func(protocol.Location, string, protocol.DiagnosticSeverity)) error {
	problems, err := l.problemsOf(d)
	for _, problem := range problems.Sorted() {
		at, err := l.locate(problem.Pos)
		if err != nil {
			return err
		}
		severity := protocol.DiagnosticSeverityError
		if problem.Warning {
			severity = protocol.DiagnosticSeverityWarning
		}
		report(at, problem.Message, severity)
	}
	return err
}

func (p *Project) problemsOf(d *document) (definitions.Problems, error) {
	if d.kind == definitions.KindTest {
		return p.problemsOfTest(d.path)
	}
	def, err := p.load(d)
	if errors.Is(err, fs.ErrNotExist) && d.kind == definitions.KindPrompt {
		return nil, nil // other tools have prompt files too
	}
	return p.Check(def, err)
}

// problemsOfTest gives what fleet test would refuse a test for. One that is in no tier and beside no workflow is another tool's.
func (p *Project) problemsOfTest(path string) (definitions.Problems, error) {
	beside, _ := fs.Glob(os.DirFS(filepath.Dir(path)), "*.workflow.md") // the pattern is well formed
	if len(beside) == 0 && !slices.ContainsFunc(p.Catalog.Tests(), func(t *definitions.Test) bool { return p.pathOf(t.File) == path }) {
		return nil, nil
	}
	test, err := p.Catalog.LoadTest(path)
	if err != nil {
		return nil, err
	}
	finder := rehearse.Finder{Catalog: p.Catalog}
	finder.AddTest(test)
	_, problems := finder.Suites(p.Params)
	return problems, nil
}
