package main

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// TestImportRules holds the packages to the layers in docs/architecture.md.
func TestImportRules(t *testing.T) {
	const (
		inputOutput = `os|os/.*|io/ioutil|net|net/http|database/.*|syscall|internal/(durable|files|git|journal|proc|workspace)`
		running     = `os/exec|net/http|database/.*|engine|engine/machine|stages|gates|intake|internal/(git|journal|proc|provider.*|runs)`
		interfaces  = `internal/(cli|tui|web.*|progress|channel.*|coordinator.*|lsp|mcpserve|runs)`
	)
	rules := []struct {
		packages, mustNot string
		indirectly        bool
	}{
		{`bundled`, `.*[./].*|definitions|engine|stages|gates|intake`, false},
		{`definitions`, running, false},
		{`engine/(plan|expression|schema|value)`, inputOutput, false},
		{`definitions|engine/.*`, `engine|stages|gates|intake|os/exec|internal/(git|journal|proc|provider.*|runs)`, true},
		{`engine/machine`, inputOutput + `|io|time|context|sync|sync/.*|math/rand.*|crypto/rand`, false},
		{`engine`, `stages|gates|intake|internal/(journal|provider.*)|` + interfaces, true},
		{`stages`, interfaces, true},
		{`stages`, `database/.*|modernc.org/.*`, false},
		{`gates|intake`, `stages`, true},
		{`internal/.*`, `internal/cli`, false},
		{`cmd/fleet`, `.*/(glamour|chroma|anthropic-sdk-go|openai-go)(/.*)?`, true}, // they slow every start
		{`cmd/fleet`, `go.temporal.io/.*|gocloud.dev.*|google.golang.org/grpc.*|internal/temporal.*`, true},
		{`cmd/.*`, `internal/(model|github|telegram|gateway|plan)test`, true},
	}
	list := exec.Command("go", "list", "-f", `{{.ImportPath}},{{join .Imports " "}},{{join .Deps " "}}`, "./...")
	list.Dir = "../.."
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	listing := strings.ReplaceAll(string(out), "github.com/fleet/fleet/", "")
	for _, rule := range rules {
		subject, forbidden := regexp.MustCompile("^(?:"+rule.packages+")$"), regexp.MustCompile("^(?:"+rule.mustNot+")$")
		checked := 0
		for line := range strings.Lines(listing) {
			fields := strings.Split(line, ",")
			name, imports := fields[0], fields[1]
			if !subject.MatchString(name) {
				continue
			}
			if checked++; rule.indirectly {
				imports = fields[2]
			}
			for imported := range strings.FieldsSeq(imports) {
				if forbidden.MatchString(imported) {
					t.Errorf("%s must not depend on %s", name, imported)
				}
			}
		}
		if checked == 0 {
			t.Errorf("no package is %s", rule.packages)
		}
	}
}
