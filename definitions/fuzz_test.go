package definitions

import (
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// Any text, as any kind, gives a definition or an error, and every problem has a place in the file.
func FuzzFrontmatter(f *testing.F) {
	f.Add(green)
	archive, err := txtar.ParseFile("testdata/broken.txtar")
	check(f, err)
	for i := 0; i < len(archive.Files); i += 2 {
		f.Add(string(archive.Files[i].Data))
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{"a.workflow.md", "a.role.md", "a.skill.md", "a.crew.md", "a.gate.md", "a.agent.md", "a/SKILL.md"} {
			e := parseText(name, text)
			if e.definition == nil && e.problems.Err() == nil {
				t.Fatalf("%s: no definition and no error", name)
			}
			for _, p := range e.problems {
				if p.Pos.File != e.file || p.Pos.Line < 1 || p.Pos.Column < 1 || strings.ContainsAny(p.Error(), "\x1b\r\a") {
					t.Fatalf("%s: %q", name, p.Error())
				}
			}
			if w, ok := e.definition.(*Workflow); ok {
				for _, s := range w.Stages {
					for _, text := range []Text{s.Name, s.Run, s.When, s.Prompt} {
						checkPlaces(t, text)
					}
				}
			}
		}
	})
}

// checkPlaces requires each X of a text to map to an X, or the escape that wrote it.
func checkPlaces(t *testing.T, text Text) {
	for i, c := range text.Value {
		if c != 'X' {
			continue
		}
		if rest := text.At(i).rest(); !strings.HasPrefix(rest, "X") && !strings.HasPrefix(rest, `\`) {
			t.Fatalf("offset %d of %q maps to %.20q", i, text.Value, rest)
		}
	}
}
