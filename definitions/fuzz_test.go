package definitions

import (
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// Any text, as any kind, gives a definition or an error, and every problem has a place in the file.
func FuzzFrontmatter(f *testing.F) {
	f.Add(green)
	for _, head := range []string{
		"name: b\ncommand: {name: /c, aliases: [d]}", `"name": b`, "  name: b", "{name: b}", `name: "\x62"`, "description: &b b\nname: *b", "name: >-\n  b",
		"command:\n  aliases:\n# note\n  - d", "command: {\naliases: [d]}", "description: \"x\nname: c\"\nname: b", "name : b", "<<: {name: b}", "name: true",
		"description: x\u2028name: b", "name: b\nstages: [", "? name\n: b", "command: false",
	} {
		f.Add("---\n" + head + "\n---\n")
	}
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
			fresh := *e.file
			fresh.Name = fresh.stem()
			if words := skim(&fresh); words != nil && slices.ContainsFunc(slices.Concat(e.names(), e.commands()), func(claim string) bool { return !slices.Contains(words, claim) }) {
				t.Fatalf("%s claims %q and %q, but was skimmed as %q", name, e.names(), e.commands(), words)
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
