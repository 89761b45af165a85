package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// change returns the span of what act does.
func (p project) change(act func()) Span {
	from := p.snapshot()
	act()
	return Span{from, p.snapshot()}
}

// undo reports whether it was refused, which must leave every file alone.
func (p project) undo(spans ...Span) (conflicts []string) {
	p.t.Helper()
	before := p.files()
	_, err := p.open().Undo(context.Background(), Changes{Spans: spans})
	if conflict, ok := errors.AsType[ConflictError](err); ok {
		p.wantFiles("after a refusal", before)
		return conflict.Paths
	}
	must(p.t, err)
	return nil
}

func (p project) redo() {
	p.t.Helper()
	if _, err := p.open().Redo(context.Background()); !errors.Is(err, ErrNotUndone) {
		must(p.t, err)
	}
}

// Whatever a run does to names, modes and bytes, undo and redo are exact, and
// with any edits since they lose nothing.
func TestUndoAndRedoAreInverses(t *testing.T) {
	fewChecks(t, func(t *rapid.T, p project) {
		p.sh("git init -q")
		p.randomEdits(t)
		before := p.files()
		span := p.change(func() { p.randomEdits(t) })
		after := p.files()
		same(t, "conflicts", fmt.Sprint(p.undo(span)), "[]")
		p.wantFiles("after undo", before)
		p.redo()
		p.wantFiles("after redo", after)

		p.randomEdits(t)
		since := p.files()
		p.undo(span)
		p.redo()
		p.wantFiles("after undo and redo, with edits since", since)
	})
}

// A run and a user take turns at the lines of one file. Undo leaves just the
// user's, unless the user changed one of the run's.
func TestUndoKeepsTheUsersLines(t *testing.T) {
	fewChecks(t, func(t *rapid.T, p project) {
		p.sh("git init -q; git config core.autocrlf true")
		end := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "line end")
		write := func(lines [8]string) {
			var text strings.Builder
			for i, line := range lines {
				fmt.Fprintf(&text, "line %d: %s%sfiller %[1]d%[3]s", i, line, end)
			}
			must(t, os.WriteFile(filepath.Join(p.root, "file"), []byte(text.String()), 0o644))
		}
		var lines, users [8]string
		var spans []Span
		write(lines)
		clash := false
		for turn := range rapid.IntRange(1, 3).Draw(t, "turns") {
			spans = append(spans, p.change(func() {
				lines[rapid.IntRange(0, 7).Draw(t, "run's")] = fmt.Sprint("run ", turn)
				write(lines)
			}))
			i := rapid.IntRange(0, 7).Draw(t, "user's")
			clash = clash || strings.HasPrefix(lines[i], "run")
			lines[i], users[i] = fmt.Sprint("user ", turn), fmt.Sprint("user ", turn)
			write(lines)
		}
		if conflicts := p.undo(spans...); clash {
			same(t, "conflicts", fmt.Sprint(conflicts), "[file]")
			return
		}
		got := p.files()
		write(users)
		p.wantFiles("the user's alone, against those after undo", got)
	})
}

func TestUndoSparesIgnoredFiles(t *testing.T) {
	p := sample(t)
	span := p.change(func() { p.sh("rm main.go a_test.go") })
	p.sh("git rm -q --cached main.go a_test.go; printf 'main.go\n*.o\n' > .gitignore; echo new > main.go; mkdir a_test.go; touch a_test.go/x.o")
	same(t, "conflicts", fmt.Sprint(p.undo(span)), "[main.go]")
	p.sh("rm main.go")
	same(t, "conflicts", fmt.Sprint(p.undo(span)), "[a_test.go/x.o]")
}

// Git 2.39 aborts on this mix of renames, and of files and folders that change places.
func TestUndoWhereGitCannotMerge(t *testing.T) {
	p := newProject(t, t.TempDir())
	p.sh("git init -q; mkdir -p t/t f/d b/t; echo run > t/t/a; ln -s a f/d/t; ln -s n b/t/d; echo x > b/a")
	span := p.change(func() { p.sh("echo run > made") })
	p.sh("rm -r t made f b/t; mkdir -p e/a made/t t/f; echo y > f; echo run > e/a/a; echo run > b/t; touch made/t/b t/f/a")
	since := p.files()
	p.undo(span)
	p.redo()
	p.wantFiles("after undo and redo", since)
}

func TestReplayByWholeFiles(t *testing.T) {
	p := sample(t)
	span := p.change(func() { p.sh("echo run | tee free both same folder > /dev/null; mkdir file; touch file/x") })
	p.sh("rm -r free folder file; echo user > both; mkdir folder; touch folder/x file")
	onto := p.snapshot()
	must(t, p.open().use(t.Context(), "test", func(s *store) error {
		tree, conflicts, err := s.replayFiles(t.Context(), span, onto)
		same(t, "conflicts", fmt.Sprint(conflicts), "[both file/x folder]")
		same(t, "changes", p.sh("git diff --name-only "+onto+" "+tree), "free\n")
		return err
	}))
}

func TestUndoSurvivesKill(t *testing.T) {
	p := sample(t)
	p.sh("for i in $(seq 30); do seq $i 50 > f$i; done")
	before := p.files()
	span := p.change(func() {
		p.sh("for f in f?; do echo x >> $f; done; for f in f??; do mv $f pkg/$f; done; rm a_test.go; mkdir a_test.go; touch a_test.go/x")
	})
	after := p.files()
	t.Setenv("SPAN", span.From+" "+span.To)
	p.killUntilDone("undo")
	p.wantFiles("after undo", before)
	p.killUntilDone("redo")
	p.wantFiles("after redo", after)
}

// An undo that was cut short can be taken back, and the user's edits meanwhile stay.
func TestRedoOfHalfAnUndo(t *testing.T) {
	p := sample(t)
	span := p.change(func() { p.sh("mv main.go renamed.go; seq 5 >> a_test.go") })
	after := p.files()
	must(t, p.open().use(context.Background(), "test", func(s *store) error { return s.save(undoRecord, turnabout{Span: span.reverse()}) }))
	p.sh("rm renamed.go; echo mine > mine")
	p.redo()
	same(t, "the user's file", p.sh("cat mine; rm mine"), "mine\n")
	p.wantFiles("after redo", after)
}

// turnAboutToKill is the work of a process that a test kills.
func turnAboutToKill(w *Workspace, action string) (err error) {
	if from, to, _ := strings.Cut(os.Getenv("SPAN"), " "); action == "undo" {
		_, err = w.Undo(context.Background(), Changes{Spans: []Span{{from, to}}})
	} else {
		_, err = w.Redo(context.Background())
	}
	if errors.Is(err, ErrUndone) || errors.Is(err, ErrNotUndone) { // the last was killed when it had finished
		return nil
	}
	return err
}

func TestComposeNamesMixedFiles(t *testing.T) {
	p := sample(t)
	first := p.change(func() { p.sh("echo run >> main.go") })
	p.sh("echo user > a_test.go; echo user > other")
	second := p.change(func() { p.sh("echo both > a_test.go") })
	whole, mixed, err := p.open().Compose(context.Background(), Changes{Spans: []Span{first, second}})
	must(t, err)
	same(t, "mixed", fmt.Sprint(mixed), "[a_test.go]")
	same(t, "files", p.sh("git diff --name-only "+whole.From+" "+whole.To+"; git show "+whole.To+":a_test.go"), "a_test.go\nmain.go\nboth\n")
}
