package definitions

import (
	"fmt"
	"strings"
	"testing"
)

const fiveStages = `---
description: Five stages.
stages:
  - name: build
    run: go build ./...
  - name: review
    agents: [reviewer]
  - name: fix
    agents: [coder]
  - name: test
    run: go test ./...
    onFailure: { to: fix, maxPasses: 3 }
  - name: report
    set: { text: "{{ stages.test.text }}" }
---
## review
Review the change.

## fix
Fix this: {{ from.text }}
`

func BenchmarkThousandWorkflows(b *testing.B) {
	dir, files := b.TempDir(), map[string]string{}
	for i := range 1000 {
		files[fmt.Sprintf(".fleet/workflows/w%d.workflow.md", i)] = fiveStages
	}
	write(b, dir, files)
	for b.Loop() {
		if list := Open(Options{Dir: dir, RepoRoot: dir}).List(KindWorkflow); len(list) != 1000 || list[0].Problems != nil {
			b.Fatal(len(list), list[0].Problems)
		}
	}
}

func BenchmarkStages(b *testing.B) {
	for _, count := range []int{10_000, 100_000} {
		var text strings.Builder
		for i := range count {
			fmt.Fprintf(&text, "  - name: s%d\n    run: echo\n", i)
		}
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				check(b, parseText("a.workflow.md", "---\nstages:\n"+text.String()+"---\n").problems.Err())
			}
		})
	}
}

func BenchmarkProblemsOnOneLine(b *testing.B) {
	for _, count := range []int{10_000, 100_000} {
		problems := parseText("a.workflow.md", "---\nstages: ["+strings.Repeat("é, ", count)+"]\n---\n").problems
		b.Run(fmt.Sprint(len(problems)), func(b *testing.B) {
			for b.Loop() {
				_ = problems.Error()
			}
		})
	}
}
