//go:build unix

package conformance

import (
	"cmp"
	"flag"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/fleet/fleet/internal/modeltest"
)

const page = "../../../docs/providers.md"

var update = flag.Bool("update", false, "rewrite the table in docs/providers.md")

func TestMain(m *testing.M) {
	if slices.Contains(os.Args, serveMCP) {
		stdioOracle()
		return
	}
	m.Run()
}

func TestEveryExceptionNamesACase(t *testing.T) {
	for _, a := range agents {
		for name := range a.cannot {
			if !slices.ContainsFunc(cases, func(c testCase) bool { return c.name == name }) {
				t.Errorf("%s cannot do %q, which is no case", a.name, name)
			}
		}
	}
}

func TestConformance(t *testing.T) {
	var mu sync.Mutex
	cells := map[[2]string]string{}
	t.Cleanup(func() {
		if len(cells) == len(agents)*len(cases) {
			checkTable(t, cells)
		} else if *update {
			t.Error("the table needs every case to pass with every CLI")
		}
	})
	for _, a := range agents {
		t.Run(a.name, func(t *testing.T) {
			modeltest.Binary(t, a.name) // one skip for all its cases
			t.Parallel()
			for _, c := range cases {
				t.Run(c.name, func(t *testing.T) {
					t.Parallel()
					r := newRig(t, a)
					if why := a.cannot[c.name]; why != "" {
						r.note = "no: " + why
						defer t.Skip(why)
					} else {
						c.run(r)
					}
					mu.Lock()
					defer mu.Unlock()
					cells[[2]string{a.name, c.name}] = cmp.Or(r.note, "yes")
				})
			}
		})
	}
}

func checkTable(t *testing.T, cells map[[2]string]string) {
	if t.Failed() {
		return
	}
	table := "| |"
	for _, a := range agents {
		table += " `" + a.name + "` |"
	}
	table += "\n|---|" + strings.Repeat("---|", len(agents))
	for _, c := range cases {
		table += "\n| " + c.row + " |"
		for _, a := range agents {
			table += " " + cells[[2]string{a.name, c.name}] + " |"
		}
	}
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	table = "<!-- conformance -->\n" + table + "\n<!-- /conformance -->"
	if *update {
		text = regexp.MustCompile(`(?s)<!-- conformance -->.*<!-- /conformance -->`).ReplaceAllLiteral(text, []byte(table))
		if err := os.WriteFile(page, text, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if !strings.Contains(string(text), table) {
		t.Errorf("the table in docs/providers.md is stale: run this test with -update. This run gave:\n%s", table)
	}
}
