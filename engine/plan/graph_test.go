package plan

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/fleet/fleet/definitions"
)

// A sketch is a graph whose stages are numbered so that every declared edge leads upwards.
type sketch struct {
	after, loops [][]int
	writes       []bool
	written      []int // the order of the stages in the file
}

func newSketch(size int, random *rand.Rand) sketch {
	g := sketch{make([][]int, size), make([][]int, size), make([]bool, size), random.Perm(size)}
	for i := 1; i < size; i++ {
		for range []int{0, 1, 1, 1, 1, 2, 2, 3}[random.IntN(8)] {
			g.after[i] = append(g.after[i], i-1-random.IntN(1+random.IntN(i)))
		}
		g.writes[i] = random.IntN(4) == 0
	}
	leads := closure(g.after)
	for range random.IntN(size) {
		if target, looper := random.IntN(size), random.IntN(size); leads[target][looper] {
			g.loops[looper] = append(g.loops[looper], target)
		}
	}
	return g
}

// closure returns whether each stage is, or leads to, each other.
func closure(after [][]int) [][]bool {
	leads := make([][]bool, len(after))
	for a := range after {
		for b := range after {
			leads[a] = append(leads[a], a == b || slices.Contains(after[b], a))
		}
	}
	for via := range after {
		for a := range after {
			for b := range after {
				leads[a][b] = leads[a][b] || leads[a][via] && leads[via][b]
			}
		}
	}
	return leads
}

// order returns the closure of the declared and implied edges, or nil if they make a cycle.
func (g sketch) order() [][]bool {
	declared, after := closure(g.after), slices.Clone(g.after)
	for looper := range g.after {
		targets := slices.Clone(g.loops[looper])
		for i := 0; i < len(targets); i++ {
			for s := range g.after {
				switch {
				case !declared[targets[i]][s]:
				case !declared[s][looper]:
					after[s] = append(slices.Clip(after[s]), looper)
				default:
					targets = append(targets, slices.DeleteFunc(slices.Clone(g.loops[s]), func(t int) bool { return slices.Contains(targets, t) })...)
				}
			}
		}
	}
	leads := closure(after)
	for a := range after {
		for b := range a {
			if leads[a][b] && leads[b][a] {
				return nil
			}
		}
	}
	return leads
}

func (g sketch) String() string {
	names := func(stages []int) string {
		var all []string
		for _, s := range stages {
			all = append(all, fmt.Sprint("s", s))
		}
		return strings.Join(all, ", ")
	}
	text := "---\nstages:\n"
	for _, i := range g.written {
		text += fmt.Sprintf("- {name: s%d, after: [%s]", i, names(slices.Compact(slices.Sorted(slices.Values(g.after[i])))))
		if len(g.loops[i]) > 0 {
			text += ", onFailure: [{to: " + strings.ReplaceAll(names(g.loops[i]), ", ", "}, {to: ") + "}]"
		}
		text += map[bool]string{true: ", agents: [coder], prompt: x}\n", false: ", run: x}\n"}[g.writes[i]]
	}
	return text + "---\n"
}

func (g sketch) check(t rapid.TB) {
	catalog := definitions.Frozen([]*definitions.File{{Kind: definitions.KindWorkflow, Name: "g", Tier: definitions.User, Path: "g.workflow.md", Text: g.String(), Trusted: true}})
	def, err := catalog.Workflow("g")
	if err != nil {
		t.Fatal(err)
	}
	p, err := Compile(def, Params{Catalog: catalog})
	leads := g.order()
	if leads == nil && err != nil && strings.Contains(err.Error(), "loop back over each other") {
		return
	} else if leads == nil || err != nil {
		t.Fatalf("%vthat it is cyclic is %v, and the error is %v", g, leads == nil, err)
	}
	w := p.Root
	for _, first := range w.Stages {
		a := g.written[first.Index]
		for i, before := range first.After {
			if slices.Contains(first.After[:i], before) || !slices.Contains(before.Next, first) {
				t.Fatalf("%vthe edge from %s to %s is doubled or one-sided", g, before.Name, first.Name)
			}
		}
		for _, later := range w.Stages {
			b := g.written[later.Index]
			if got := first.Precedes(later); got != (a != b && leads[a][b]) {
				t.Fatalf("%v%s.Precedes(%s) = %v", g, first.Name, later.Name, got)
			}
			if got := w.InOneLoop(first, later); leads[a][b] && got != g.inOneLoop(leads, a, b) {
				t.Fatalf("%vInOneLoop(%s, %s) = %v", g, first.Name, later.Name, got)
			}
		}
		for _, r := range first.OnFailure {
			g.checkBody(t, leads, r)
		}
	}
}

func (g sketch) inOneLoop(leads [][]bool, first, later int) (held bool) {
	for looper, targets := range g.loops {
		held = held || slices.ContainsFunc(targets, func(target int) bool { return leads[target][first] && leads[later][looper] })
	}
	return held
}

func (g sketch) checkBody(t rapid.TB, leads [][]bool, r *Rule) {
	var got, want []int
	for _, s := range r.Body() {
		got = append(got, g.written[s.Index])
	}
	for s := range g.after {
		if leads[g.written[r.Target.Index]][s] && leads[s][g.written[r.Stage.Index]] {
			want = append(want, s)
		}
	}
	watched := slices.ContainsFunc(want, func(s int) bool { return g.writes[s] })
	if slices.Sort(got); !slices.Equal(got, want) || r.Watched != watched || slices.Contains(r.Target.Watchers, r) != watched {
		t.Fatalf("%vthe loop from %s to %s holds %v, watched %v; want %v, %v", g, r.Stage.Name, r.Target.Name, got, r.Watched, want, watched)
	}
}

func TestOrderAndLoopsAgreeWithBruteForce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size, seed := rapid.IntRange(2, 16).Draw(t, "size"), rapid.Uint64().Draw(t, "seed")
		for i := range uint64(30) {
			newSketch(size, rand.New(rand.NewPCG(seed, i))).check(t)
		}
	})
}
