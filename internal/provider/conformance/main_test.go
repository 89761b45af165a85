//go:build unix

package conformance

import (
	"cmp"
	"flag"
	"fmt"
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
	var absent []string
	for _, a := range agents {
		if os.Getenv(modeltest.Variable(a.name)) == "" {
			absent = append(absent, fmt.Sprintf("%s (%s is not set)", a.name, modeltest.Variable(a.name)))
		}
	}
	if len(absent) > 0 {
		announce(fmt.Sprintf("SKIPPED: the tests that drive the real CLI of %s.\nTo install the CLIs and run them: eval \"$(.ci/tools)\"\n", strings.Join(absent, ", ")))
	}
	if len(absent) == len(agents) {
		fmt.Println("testing: warning: no tests to run") // go test repeats this beside "ok", even into a pipe
		return
	}
	m.Run()
}

// announce prefers the terminal, because `go test ./...` hides what a passing package prints.
func announce(notice string) {
	out, err := os.OpenFile("/dev/tty", os.O_WRONLY, 0)
	if err != nil {
		out = os.Stdout
	}
	fmt.Fprint(out, notice)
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
		for _, c := range cases {
			t.Run(a.name+"/"+c.name, func(t *testing.T) {
				t.Parallel()
				r := newRig(t, a)
				family, _, _ := strings.Cut(c.name, "-")
				if why := a.cannot[c.name]; why != "" {
					r.note = "no: " + why
					defer t.Skip(why)
				} else if why := a.cannot[family]; why != "" {
					r.note = "no"
					defer t.Skip(why)
				} else {
					c.run(r)
				}
				mu.Lock()
				defer mu.Unlock()
				cells[[2]string{a.name, c.name}] = cmp.Or(r.note, "yes")
			})
		}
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
