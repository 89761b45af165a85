package bench

import (
	"fmt"
	"os"
	"path/filepath"
)

const (
	agentStages = 5
	// editingAgent adds a byte to a tracked file, and costs next to nothing.
	editingAgent = `{"provider": "edit", "providers": {"edit": {"type": "command", "command": ["/bin/sh", "-c", "echo >> edited; echo done"]}}}`
)

// largeRepository times what fleet does around an agent: its sandbox and its snapshots.
func (b *bench) largeRepository() error {
	files := map[string]string{"edited": "", workflowFile: workflow(work{n: agentStages}.each("  - { name: s@, agents: [coder], prompt: Edit. }\n"))}
	for i := range b.size(50_000) {
		files[fmt.Sprintf("src/%d/%d/%d.txt", i/2500, i/50%50, i)] = fmt.Sprintln("file", i)
	}
	dir, err := b.repository(files)
	if err != nil {
		return err
	}
	run := command{name: "fleet", dir: dir, argv: []string{b.Fleet, "run", workflowFile}}
	status := command{name: "git", dir: dir, argv: []string{"git", "status"}}
	if err := writeFile(filepath.Join(run.home(), ".fleet", "config.json"), editingAgent); err != nil {
		return err
	}
	if _, err := b.do(status); err != nil { // the first refreshes the index
		return err
	}
	timings, err := b.race(run, status)
	if err != nil {
		return err
	}
	edits, err := os.ReadFile(filepath.Join(dir, "edited"))
	if want := agentStages * timings[0].Runs; err == nil && len(edits) != want {
		return fmt.Errorf("the agents made %d edits, not %d", len(edits), want)
	}
	g := goal{Work: "Each of 5 agent stages, among 50,000 files", Limit: 3, Unit: "× `git status`"}
	b.report.add(g.comparing(timings[0].over(agentStages), timings[1]))
	return err
}
