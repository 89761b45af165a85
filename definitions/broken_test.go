package definitions

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

var update = flag.Bool("update", false, "rewrite the messages in testdata/broken.txtar")

// The archive holds pairs of files: a broken definition, and its exact problems.
func TestBrokenDefinitions(t *testing.T) {
	const path = "testdata/broken.txtar"
	archive, err := txtar.ParseFile(path)
	check(t, err)
	for i := 0; i < len(archive.Files); i += 2 {
		source, want := archive.Files[i], &archive.Files[i+1]
		var got strings.Builder
		for _, p := range parseText(source.Name, string(source.Data)).problems {
			first, _, _ := strings.Cut(p.Error(), "\n")
			fmt.Fprintln(&got, strings.TrimPrefix(first, source.Name+":"))
		}
		if *update {
			want.Data = []byte(got.String())
		}
		if got.Len() == 0 || got.String() != string(want.Data) {
			t.Errorf("%s:\n%swant:\n%s", source.Name, &got, want.Data)
		}
	}
	if *update {
		check(t, os.WriteFile(path, txtar.Format(archive), 0o600))
	}
}

func TestLimits(t *testing.T) {
	bomb := "---\nx-0: &a0 [a, a, a, a, a, a, a, a, a]\n"
	for i := 1; i < 30; i++ {
		bomb += fmt.Sprintf("x-%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	for text, want := range map[string]string{
		bomb + "---\n":                     "YAML aliases expand this file past the limit of 64 MiB",
		strings.Repeat("x", maxFileSize+1): "cannot read this: it is larger than the limit of 8 MiB",
		"---\nstages: [" + strings.Repeat("a,", maxStages+1) + "]\n---\n": "this workflow has 100001 stages; the limit is 100,000",
		"---\nname: caf\xe9\n---\n":                                       "this is not UTF-8; save the file as UTF-8",
		"---\nname: a\x00\n---\n":                                         "invalid YAML: control characters are not allowed",
	} {
		if got := parseText("a.workflow.md", text).problems; len(got) != 1 || got[0].Message != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}

func TestProblemShowsItsLine(t *testing.T) {
	long := strings.Repeat("a", 200) + "X" + strings.Repeat("b", 200)
	f := &File{Path: "f.md", Text: "one\n\té \x1b[2J two\n" + long}
	var ps Problems
	ps.Errorf(Pos{f, 3, 201}, "far")
	ps.Warnf(Pos{f, 2, 9}, "odd \a")
	equal(t, "warnings alone", ps[1:].Err(), nil)
	ps.Errorf(Pos{f, 3, 201}, "far")
	equal(t, "rendering", message(ps.Err()), strings.Join([]string{
		"f.md:2:9: warning: odd \uFFFD",
		"     é \uFFFD[2J two",
		"            ^",
		"f.md:3:201: far",
		"    …" + long[120:239] + "…",
		strings.Repeat(" ", 85) + "^",
	}, "\n"))
}
