package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// BenchmarkConfined times a chain of steps that do nothing, in a clone of this
// repository. What a step takes beyond a run stage is mostly its confinement.
func BenchmarkConfined(b *testing.B) {
	const steps = 50
	binary, dir := buildFleet(b), b.TempDir()
	timeCommand(b, "../..", "git", "clone", "-q", ".", filepath.Join(dir, "clone"))
	writeFile(b, filepath.Join(dir, "home", ".fleet", "config.json"), `{"provider": "p", "providers": {"p": {"type": "command", "command": ["/bin/true"]}}}`)
	for _, kind := range [][2]string{
		{"run", "run: /bin/true"}, {"gate", "gates: [{ run: /bin/true }]"},
		{"reviewer", "agents: [reviewer], prompt: x"}, {"coder", "agents: [coder], prompt: x"}, {"tester", "agents: [tester], prompt: x"},
	} {
		b.Run(kind[0], func(b *testing.B) {
			var stages strings.Builder
			for i := range steps {
				fmt.Fprintf(&stages, "  - { name: s%d, %s }\n", i, kind[1])
			}
			writeFile(b, filepath.Join(dir, "w.workflow.md"), "---\nstages:\n"+stages.String()+"---\n")
			var times []time.Duration
			for b.Loop() {
				times = append(times, timeCommand(b, dir, "env", "-C", "clone", binary, "run", "../w.workflow.md"))
			}
			b.ReportMetric(median(times).Seconds()*1000/steps, "ms/step")
		})
	}
}

func writeFile(t testing.TB, path, text string) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}
