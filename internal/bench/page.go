package bench

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

const (
	beginMark = "<!-- fleet-bench: begin -->"
	endMark   = "<!-- fleet-bench: end -->"
)

func (r *report) markdown() string {
	text := fmt.Sprintf("Measured on %s (%s). A time is the median of as many runs as its brackets say.\n", r.Date, r.Machine)
	if r.Shrink > 1 {
		text += fmt.Sprintf("This was a trial, with every size divided by %d.\n", r.Shrink)
	}
	goals := [][]string{{"Work", "At most", "Measured", "Goal", "From"}}
	for _, g := range r.Goals {
		measured := ""
		if g.Measured > 0 {
			measured = figure(g.Measured)
		}
		goals = append(goals, []string{g.Work, figure(g.Limit) + " " + g.Unit, measured, g.Result, g.Detail})
	}
	text += table(goals)
	if len(r.Contests) == 0 {
		return text
	}
	return text + r.matrix("Time, and its multiple of fleet's", func(t, own timing) string {
		if t == own {
			return t.String()
		}
		return fmt.Sprintf("%v, %s×", t, figure(t.Seconds/own.Seconds))
	}) + r.matrix("Peak memory / kept on disk", func(t, _ timing) string {
		memory, kept := "-", "-"
		if t.PeakMiB > 0 {
			memory = fmt.Sprintf("%.0f MiB", t.PeakMiB)
		}
		if t.KeptBytes > 0 {
			kept = bytesText(t.KeptBytes)
		}
		return memory + " / " + kept
	})
}

// matrix is a table of contests by program.
func (r *report) matrix(title string, cell func(t, own timing) string) string {
	programs, head := []string{"fleet"}, []string{title, "fleet"}
	for _, p := range r.Peers {
		programs, head = append(programs, p.Name), append(head, p.Name+" "+p.Version)
	}
	lines := [][]string{head}
	for _, c := range r.Contests {
		line := append([]string{c.Work}, make([]string, len(programs))...)
		for _, t := range c.Timings {
			line[1+slices.Index(programs, t.Program)] = cell(t, c.Timings[0])
		}
		lines = append(lines, line)
	}
	return table(lines)
}

// table lines its columns up, to be read in a terminal too.
func table(lines [][]string) string {
	widths, rule := make([]int, len(lines[0])), make([]string, len(lines[0]))
	for _, line := range lines {
		for i, cell := range line {
			widths[i] = max(widths[i], len([]rune(cell)))
			rule[i] = strings.Repeat("-", widths[i])
		}
	}
	var text strings.Builder
	for _, line := range slices.Insert(lines, 1, rule) {
		text.WriteString("\n|")
		for i, cell := range line {
			fmt.Fprintf(&text, " %-*s |", widths[i], cell)
		}
	}
	return text.String() + "\n"
}

// splitPage returns what comes before and after a page's tables.
func splitPage(path string) (before, after string, err error) {
	page, err := os.ReadFile(path)
	before, rest, _ := strings.Cut(string(page), beginMark)
	_, after, found := strings.Cut(rest, endMark)
	if err == nil && !found {
		err = fmt.Errorf("%s needs the lines %s and %s, between which the tables go", path, beginMark, endMark)
	}
	return before, after, err
}

func rewritePage(path, tables string) error {
	before, after, err := splitPage(path)
	if err != nil {
		return err
	}
	return os.WriteFile(path, []byte(before+beginMark+"\n"+tables+endMark+after), 0o600)
}
