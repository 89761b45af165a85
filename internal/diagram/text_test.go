package diagram

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// follow reads a drawing as a person would: down from a stage's mark, along any
// row that the line joins, and on down to the marks that it reaches.
func follow(rows []row, from int) (reached []string) {
	cell := func(y, x int) rune { return []rune(rows[y].gutter + strings.Repeat(" ", 2*maxLanes))[x] }
	columns := map[int]bool{slices.Index([]rune(rows[from].gutter), '●'): true}
	for y := from + 1; y < len(rows); y++ {
		below := map[int]bool{}
		for x := range columns {
			switch c := cell(y, x); {
			case c == '●':
				reached = append(reached, rows[y].name)
			case c == '│':
				below[x] = true
			case c != ' ':
				for other := range 2 * maxLanes {
					if strings.ContainsRune("╮┤╭├┬┼", cell(y, other)) && (other == x || !strings.ContainsRune("┤├┼", c) || leaves(rows, y) == x) {
						below[other] = true
					}
				}
			}
		}
		columns = below
	}
	return reached
}

// leaves gives the column of the stage whose edges a row draws.
func leaves(rows []row, y int) int {
	for rows[y].name == "" {
		y--
	}
	return slices.Index([]rune(rows[y].gutter), '●')
}

func TestTheLinesAreTheEdges(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var g Graph
		next := map[string][]string{}
		for i := range rapid.IntRange(1, 8).Draw(t, "stages") {
			s := Stage{Name: fmt.Sprint("s", i)}
			for _, before := range g.Stages {
				if rapid.Bool().Draw(t, "edge") {
					s.After, next[before.Name] = append(s.After, before.Name), append(next[before.Name], s.Name)
				}
			}
			g.Stages = append(g.Stages, s)
		}
		rows, _ := g.withLanes()
		for y, r := range rows {
			if r.name != "" && !slices.Equal(follow(rows, y), next[r.name]) {
				t.Fatalf("%s leads to %v, not %v:\n%s", r.name, follow(rows, y), next[r.name], g.Text())
			}
		}
	})
}

func TestAWideGraphIsAList(t *testing.T) {
	g := Graph{Stages: []Stage{{Name: "first"}}}
	for i := range maxLanes + 1 {
		g.Stages = append(g.Stages, Stage{Name: fmt.Sprint("s", i), After: []string{"first"}})
	}
	if text := g.Text(); strings.Count(text, "after first") != maxLanes+1 || strings.Contains(text, "│") {
		t.Error(text)
	}
}
