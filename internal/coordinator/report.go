package coordinator

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/runs"
	"github.com/fleet/fleet/internal/shorten"
)

func (w Worker) headline() string {
	line := fmt.Sprintf("%s: %s", w.Name, w.Status)
	switch {
	case w.Active():
		return line + ": " + shorten.Line(w.Task, 120)
	case w.Result != "":
		return line + ": " + shorten.Line(w.Result, 200)
	}
	return line
}

// report tells the coordinator how a worker stands.
func (w Worker) report() string {
	text := fmt.Sprintf("The worker %q (%s) has the status %s.", w.Name, w.Agent+w.Workflow, w.Status)
	if w.Result != "" {
		text += " " + value.Quote("report", w.Result)
	}
	return text
}

// gist is what a run gave, why it failed or waits, and what it left behind.
func gist(r *runs.Report, solo bool) string {
	lines := []string{value.Text(r.Outputs["report"])}
	for _, name := range slices.Sorted(maps.Keys(r.Outputs)) {
		if name != "report" {
			lines = append(lines, name+": "+value.Text(r.Outputs[name]))
		}
	}
	if lines = append(lines, r.Message); solo {
		lines[len(lines)-1] = strings.TrimPrefix(r.Message, "work: ")
	}
	for _, w := range r.Waiting {
		lines = append(lines, w.Message)
	}
	for _, revert := range r.Reverted {
		lines = append(lines, "protected files were put back: "+strings.Join(revert.Paths, ", "))
	}
	for _, w := range r.Worktrees {
		if !strings.Contains(r.Message, w.Dir) {
			lines = append(lines, "its worktree is kept in "+w.Dir+", on branch "+w.Branch)
		}
	}
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}
