package tui

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/coordinator"
	"github.com/fleet/fleet/internal/progress"
)

// A roster is the workers as they are listed: those that have not ended, then the others, latest first.
type roster []coordinator.Worker

func newRoster(workers []coordinator.Worker) roster {
	var live, ended roster
	for _, w := range workers {
		if isLive(w) {
			live = append(live, w)
		} else {
			ended = append(ended, w)
		}
	}
	slices.Reverse(ended)
	return append(live, ended...)
}

func isLive(w coordinator.Worker) bool { return w.Active() || w.Status == machine.Waiting }

func (r roster) index(name string) int {
	return slices.IndexFunc(r, func(w coordinator.Worker) bool { return w.Name == name })
}

func (r roster) count(is func(coordinator.Worker) bool) (n int) {
	for _, w := range r {
		if is(w) {
			n++
		}
	}
	return n
}

// mark tells statuses apart by shape as well as by colour.
func mark(status machine.Status) string {
	switch status {
	case machine.Running:
		return accent.on("◆")
	case machine.Pending:
		return faint.on("◇")
	case machine.Waiting:
		return asking.on("◈")
	case machine.Succeeded:
		return green.on("✓")
	case machine.Failed:
		return red.on("✗")
	}
	return yellow.on("■")
}

func clock(d time.Duration) string { return max(d, 0).Truncate(time.Second).String() }

// standing writes a worker's status, time and cost.
func standing(w coordinator.Worker) string {
	var took, cost string
	if w.Status == machine.Running {
		took = clock(time.Since(w.Started))
	} else if !w.Stopped.IsZero() {
		took = clock(w.Stopped.Sub(w.Started))
	}
	if w.Usage.AgentCalls > 0 {
		cost = progress.Cost(w.Usage)
	}
	return dotted(string(w.Status), took, cost)
}

// kindOf says what a worker is, unless its name does.
func kindOf(w coordinator.Worker) string {
	if kind := cmp.Or(w.Agent, w.Workflow); kind != w.Name {
		return oneLine(kind)
	}
	return ""
}

// strip lists the workers that have not ended, a row each.
func (r roster) strip(width, room int) (rows []string) {
	live := r[:r.count(isLive)]
	if len(live) > room {
		live = live[:room-1]
	}
	column := 0
	for _, w := range live {
		column = max(column, min(ansi.StringWidth(oneLine(w.Name)), width/3))
	}
	for _, w := range live {
		rows = append(rows, spread("  "+mark(w.Status)+" "+fit(oneLine(w.Name), column)+"  "+faint.on(oneLine(w.Task)), " "+standing(w)+"  ", width))
	}
	if more := r.count(isLive) - len(live); more > 0 {
		rows = append(rows, faint.on(fmt.Sprintf("    and %d more", more)))
	}
	return rows
}

// panel lists the workers beside the conversation, and marks the one being watched.
func (r roster) panel(watched string, width, height int) []string {
	const each = 4 // rows
	rows := []string{spread(bold.on("Workers"), faint.on(fmt.Sprintf("%d active of %d", r.count(coordinator.Worker.Active), len(r))), width)}
	if len(r) == 0 {
		return []string{bold.on("Workers"), "", faint.on("None yet.")}
	}
	room := max((height-1)/each, 1)
	first := max(r.index(watched)-room+1, 0)
	for _, w := range r[first:min(first+room, len(r))] {
		name := bold.on(oneLine(w.Name))
		if w.Name == watched {
			name = chosen.on(oneLine(w.Name) + " ◂")
		}
		rows = append(rows, "", mark(w.Status)+" "+name+"  "+faint.on(kindOf(w)), "  "+standing(w), "  "+faint.on(oneLine(w.Task)))
	}
	return rows
}
