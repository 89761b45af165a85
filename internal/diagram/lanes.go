package diagram

import (
	"slices"
	"strings"
)

// lanes holds, for each column of the gutter, the stage that its line leads down to, or "".
// Edges to one stage share a line from where they meet.
type lanes []string

// claim returns the lane that leads to a stage. If there is none it opens the first that is free and not busy.
func (l *lanes) claim(stage string, busy ...int) int {
	if at := slices.Index(*l, stage); at >= 0 {
		return at
	}
	at := 0
	for at < len(*l) && ((*l)[at] != "" || slices.Contains(busy, at)) {
		at++
	}
	if at == len(*l) {
		*l = append(*l, "")
	}
	(*l)[at] = stage
	return at
}

// draw gives a row in which every line runs straight on, but for a mark in one lane.
func (l lanes) draw(at int, mark string) string {
	cells := make([]string, len(l))
	for i, stage := range l {
		switch {
		case i == at:
			cells[i] = mark
		case stage != "":
			cells[i] = "│"
		default:
			cells[i] = " "
		}
	}
	return strings.TrimRight(strings.Join(cells, " "), " ")
}

// An exit is the gutter under a stage: beside its notes, and then where its edges part or meet others.
type exit struct{ above, junction string }

// leave sends lines from a stage's lane, which is free again, to those that follow it.
func (l *lanes) leave(at int, next []string) (e exit) {
	if len(next) == 0 {
		return exit{above: l.draw(at, " ")}
	}
	e.above = l.draw(at, "│")
	before := slices.Clone(*l)
	before[at] = "this stage"
	joined := []int{at}
	for _, stage := range next[:min(len(next), maxLanes+1)] {
		lane := slices.Index(*l, stage)
		if (*l)[at] == "" && (lane < 0 || lane > at && len(next) == 1) { // it goes straight on, and a lone edge takes over a line to its right
			if (*l)[at] = stage; lane > at {
				(*l)[lane], joined = "", append(joined, lane)
			}
		} else {
			before = append(before, "")
			joined = append(joined, l.claim(stage, joined...))
		}
	}
	if len(joined) > 1 {
		e.junction = l.junction(before, joined)
	}
	return e
}

// junction draws the row that joins some lanes. The other lines cross over it.
func (l lanes) junction(before lanes, joined []int) string {
	var text strings.Builder
	first, last := slices.Min(joined), slices.Max(joined)
	for i, stage := range l {
		up, down, left, right := before[i] != "", stage != "", first < i && i <= last, first <= i && i < last
		if !slices.Contains(joined, i) && down {
			left, right = false, false
		}
		arms := 0
		for bit, has := range []bool{up, down, left, right} {
			if has {
				arms |= 1 << bit
			}
		}
		text.WriteRune([]rune(" ╵╷│╴╯╮┤╶╰╭├─┴┬┼")[arms])
		if first <= i && i < last {
			text.WriteString("─")
		} else {
			text.WriteString(" ")
		}
	}
	return strings.TrimRight(text.String(), " ")
}
