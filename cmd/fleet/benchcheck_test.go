package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// Five stages, and five tasks that do the like. Each @ becomes the file's number, so that no two are the same.
const (
	fiveStages = `---
description: Review and fix change @.
params:
  rounds@: { type: int, default: 3, min: 1 }
stages:
  - { name: build, run: go build ./... }
  - name: review@
    agents: [reviewer]
    output: { cause: string, files: "string[]" }
  - { name: fix, agents: [coder] }
  - name: verify
    gates: [tests]
    onFailure: { to: fix, maxPasses: "{{ params.rounds@ }}" }
  - name: report
    run: echo "$CAUSE"
    env: { CAUSE: "{{ stages.review@.output.cause }}" }
---
## review@
Review the change.

## fix
Fix this: {{ stages.review@.output.cause }} {{ from.text }}
`
	fiveTasks = `version: "3"
tasks:
  build: { cmds: [go build ./...] }
  review@:
    deps: [build]
    cmds: ['agent reviewer "Review the change." > cause.txt']
  fix:
    deps: [review@]
    cmds: ['agent coder "Fix this: {{.CAUSE}} {{.TEXT}}"']
  verify:
    deps: [fix]
    vars: { rounds@: 3 }
    cmds: ['run-tests --rounds {{.rounds@}}']
  report:
    desc: Review and fix change @.
    deps: [verify]
    env: { CAUSE: "{{.CAUSE}}" }
    cmds: ['echo "$CAUSE"']
`
)

// BenchmarkCheck checks 1,000 workflows, taking turns with go-task as it lists 1,000 task files.
func BenchmarkCheck(b *testing.B) {
	if _, err := exec.LookPath("task"); err != nil {
		b.Skip("go-task is not on PATH")
	}
	binary := buildFleet(b)
	stages, tasks := "---\ndescription: Workflow @.\nstages:\n", "version: \"3\"\ntasks:\n  s0: { desc: Workflow @., cmds: [/bin/true] }\n"
	for i := range 5 {
		if stages += fmt.Sprintf("  - { name: s%d, run: /bin/true }\n", i); i > 0 {
			tasks += fmt.Sprintf("  s%d: { deps: [s%d], cmds: [/bin/true] }\n", i, i-1)
		}
	}
	b.Run("commands", func(b *testing.B) { raceTask(b, binary, stages+"---\n", tasks) })
	b.Run("agents", func(b *testing.B) { raceTask(b, binary, fiveStages, fiveTasks) })
}

func raceTask(b *testing.B, binary, stages, tasks string) {
	dir := b.TempDir()
	files := map[string]string{"Taskfile.yml": "version: \"3\"\nincludes:\n"}
	for i := range 1000 {
		n := fmt.Sprint(i)
		files[".fleet/workflows/w"+n+".workflow.md"] = strings.ReplaceAll(stages, "@", n)
		files["tasks/w"+n+".yml"] = strings.ReplaceAll(tasks, "@", n)
		files["Taskfile.yml"] += fmt.Sprintf("  w%d: tasks/w%[1]d.yml\n", i)
	}
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			b.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			b.Fatal(err)
		}
	}
	var fleet, task []time.Duration
	for b.Loop() {
		fleet = append(fleet, timeCommand(b, dir, binary, "check"))
		task = append(task, timeCommand(b, dir, "task", "--list"))
	}
	b.ReportMetric(float64(median(fleet)), "ns/op")
	b.ReportMetric(float64(median(task)), "task-ns/op")
	b.ReportMetric(float64(median(fleet))/float64(median(task)), "x-task")
}
