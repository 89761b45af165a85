package diagram

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/fleet/fleet/engine/plan"
)

// maxLanes is how many lines may run side by side before a list is easier to read.
const maxLanes = 12

// maxAligned is the longest name that others are padded to.
const maxAligned = 24

// Text draws the graph from the top down, with a row for each stage.
func (g Graph) Text() string {
	rows, ok := g.withLanes()
	if !ok {
		rows = g.asList()
	}
	gutter, names := 0, 0
	for _, r := range rows {
		gutter, names = max(gutter, utf8.RuneCountInString(r.gutter)), max(names, utf8.RuneCountInString(r.name))
	}
	var text strings.Builder
	for _, r := range rows {
		text.WriteString(strings.TrimRight(fmt.Sprintf("%-*s %-*s  %s", gutter, r.gutter, min(names, maxAligned), r.name, r.text), " ") + "\n")
	}
	return text.String()
}

type row struct{ gutter, name, text string }

// rows writes a stage beside its own gutter, and all else about it beside the one below.
func (s Stage) rows(own, below string, more ...string) []row {
	rows := []row{{own, s.Name, s.Does}}
	if len(s.Implied) > 0 {
		more = append(more, "waits for the loop of "+strings.Join(s.Implied, ", "))
	}
	for _, note := range slices.Concat(more, s.Notes) {
		rows = append(rows, row{gutter: below, text: note})
	}
	for _, r := range s.Routes {
		effect := string(r.Kind)
		switch r.Kind {
		case plan.Loop:
			effect = "↑ back to " + r.To + ", " + r.limit()
		case plan.Jump:
			effect = "↓ on to " + r.To
		}
		rows = append(rows, row{gutter: below, text: r.condition() + ": " + effect})
	}
	return rows
}

func (s Stage) mark() string {
	switch {
	case s.On != "":
		return "○"
	case s.decides:
		return "◆"
	}
	return "●"
}

func (g Graph) asList() (rows []row) {
	for _, s := range g.Stages {
		var after []string
		if len(s.After) > 0 {
			after = []string{"after " + strings.Join(s.After, ", ")}
		}
		rows = append(rows, s.rows(s.mark(), "", after...)...)
	}
	return rows
}

// withLanes draws the edges as lines, unless there would be too many.
func (g Graph) withLanes() (rows []row, ok bool) {
	next := map[string][]string{}
	for _, s := range g.Stages {
		for _, before := range slices.Concat(s.After, s.Implied) {
			next[before] = append(next[before], s.Name)
		}
	}
	var open lanes
	for _, s := range g.Stages {
		at := open.claim(s.Name)
		own := open.draw(at, s.mark())
		open[at] = ""
		ends := open.leave(at, next[s.Name])
		if len(open) > maxLanes {
			return nil, false
		}
		rows = append(rows, s.rows(own, ends.above)...)
		if ends.junction != "" {
			rows = append(rows, row{gutter: ends.junction})
		} else if len(s.Notes)+len(s.Routes)+len(s.Implied) == 0 {
			rows = append(rows, row{gutter: ends.above})
		}
	}
	if last := len(rows) - 1; rows[last] == (row{}) {
		rows = rows[:last]
	}
	return rows, true
}
