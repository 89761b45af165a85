package bench

import (
	"fmt"
	"os"
	"path/filepath"
)

// editingAgent adds a byte to a tracked file, and costs next to nothing.
const editingAgent = `{"provider": "edit", "providers": {"edit": {"type": "command", "command": ["/bin/sh", "-c", "echo >> edited; echo done"]}}}`

// largeRepository times what fleet does around an agent: its sandbox and its snapshots.
func (b *bench) largeRepository() error {
	const stage = "  - { name: s@, agents: [coder], prompt: Edit. }\n"
	files := map[string]string{"edited": "", "one.workflow.md": workflow(work{n: 1}.each(stage)), "five.workflow.md": workflow(work{n: 5}.each(stage))}
	for i := range b.size(50_000) {
		files[fmt.Sprintf("src/%d/%d/%d.txt", i/2500, i/50%50, i)] = fmt.Sprintln("file", i)
	}
	dir, err := b.repository(files)
	if err != nil {
		return err
	}
	own := command{name: "fleet", dir: dir, argv: []string{b.Fleet}}
	status := command{name: "git", dir: dir, argv: []string{"git", "status"}}
	if err := writeFile(filepath.Join(own.home(), ".fleet", "config.json"), editingAgent); err != nil {
		return err
	}
	if _, err := b.do(status); err != nil { // the first refreshes the index
		return err
	}
	timings, err := b.race(own.with("run", "one.workflow.md"), own.with("run", "five.workflow.md"), status)
	if err != nil {
		return err
	}
	one, five, git := timings[0], timings[1], timings[2]
	edits, _ := os.ReadFile(filepath.Join(dir, "edited")) // the count tells if it is gone
	if want := one.Runs + 5*five.Runs; len(edits) != want {
		return fmt.Errorf("the agents made %d edits, not %d", len(edits), want)
	}
	b.report.add(
		goal{Work: "A run of one agent stage, among 50,000 files", Limit: 3, Unit: "× `git status`"}.comparing(one, git),
		goal{Work: "Each of five agent stages there", Limit: 3, Unit: "× `git status`"}.comparing(five.over(5), git),
	)
	return nil
}
