package diagram

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/fleet/fleet/engine/plan"
)

// A drawing is a graph as boxes and arrows. Its ids are its own, so that no name can be a keyword.
type drawing struct {
	boxes  []box
	arrows []arrow
}

type shape int

const (
	work shape = iota
	decision
	terminal
)

type box struct {
	id    string
	lines []string
	shape shape
}

type arrow struct {
	from, to, label string
	dashed, back    bool
}

func (g Graph) drawing() (d drawing) {
	ids := map[string]string{}
	for i, s := range g.Stages {
		ids[s.Name] = fmt.Sprint("s", i+1)
	}
	var terminals []string
	toTerminal := func(name string) string {
		if !slices.Contains(terminals, name) {
			terminals = append(terminals, name)
		}
		return "t_" + name
	}
	awaited := map[string]bool{}
	for _, s := range g.Stages {
		b := box{id: ids[s.Name], lines: slices.Concat([]string{s.Name, s.Does}, s.Notes)}
		if s.decides {
			b.shape = decision
		}
		for _, before := range s.After {
			d.arrows, awaited[before] = append(d.arrows, arrow{from: ids[before], to: b.id}), true
		}
		for _, before := range s.Implied {
			d.arrows, awaited[before] = append(d.arrows, arrow{from: ids[before], to: b.id, label: "once its loop is over"}), true
		}
		if s.On != "" {
			d.arrows = append(d.arrows, arrow{from: toTerminal("end"), to: b.id, dashed: true})
		}
		for _, r := range s.Routes {
			a := arrow{from: b.id, to: ids[r.To], label: r.condition(), dashed: true}
			switch r.Kind {
			case plan.Continue:
				b.lines = append(b.lines, r.condition()+": continue")
				continue
			case plan.End, plan.Fail:
				a.to = toTerminal(string(r.Kind))
			case plan.Loop:
				a.label, a.back = a.label+", "+r.limit(), true
			}
			d.arrows = append(d.arrows, a)
		}
		d.boxes = append(d.boxes, b)
	}
	for _, s := range g.Stages {
		if slices.Contains(terminals, "end") && s.On == "" && !awaited[s.Name] {
			d.arrows = append(d.arrows, arrow{from: ids[s.Name], to: toTerminal("end")})
		}
	}
	for _, name := range terminals {
		d.boxes = append(d.boxes, box{toTerminal(name), []string{name}, terminal})
	}
	return d
}

// Mermaid writes the graph as a flowchart.
func (g Graph) Mermaid() string {
	var text strings.Builder
	text.WriteString("flowchart TD\n")
	d := g.drawing()
	for _, b := range d.boxes {
		format := [...]string{work: "  %s[%s]\n", decision: "  %s{{%s}}\n", terminal: "  %s([%s])\n"}[b.shape]
		fmt.Fprintf(&text, format, b.id, mermaidText(b.lines...))
	}
	for _, a := range d.arrows {
		link := "-->"
		if a.dashed {
			link = "-.->"
		}
		if a.label != "" {
			link += "|" + mermaidText(a.label) + "|"
		}
		fmt.Fprintf(&text, "  %s %s %s\n", a.from, link, a.to)
	}
	return text.String()
}

// mermaidText writes as a code each character that Mermaid, Markdown or HTML could act on.
func mermaidText(lines ...string) string {
	var text strings.Builder
	for i, line := range lines {
		if i > 0 {
			text.WriteString("<br/>")
		}
		chars := []rune(" " + line + " ")
		for at, c := range chars[1 : len(chars)-1] {
			before, after := chars[at], chars[at+2]
			if inWord(c) || strings.ContainsRune(" ,.-/=?'…", c) || c == ':' && after == ' ' || c == '_' && inWord(before) && inWord(after) {
				text.WriteRune(c)
			} else {
				fmt.Fprintf(&text, "#%d;", c)
			}
		}
	}
	return `"` + text.String() + `"`
}

func inWord(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) }

// Dot writes the graph for Graphviz.
func (g Graph) Dot() string {
	var text strings.Builder
	fmt.Fprintf(&text, "digraph %s {\n  node [fontname=Helvetica];\n  edge [fontname=Helvetica, fontsize=11];\n", dotText(short(g.Workflow)))
	d := g.drawing()
	for _, b := range d.boxes {
		look := [...]string{work: "shape=box, style=rounded", decision: "shape=box, peripheries=2", terminal: "shape=oval"}[b.shape]
		fmt.Fprintf(&text, "  %s [label=%s, %s];\n", b.id, dotText(b.lines...), look)
	}
	for _, a := range d.arrows {
		var attributes []string
		if a.label != "" {
			attributes = append(attributes, "label="+dotText(" "+a.label))
		}
		if a.dashed {
			attributes = append(attributes, "style=dashed")
		}
		if a.back { // drawn from its head, so that it does not pull its target down
			a.from, a.to, attributes = a.to, a.from, append(attributes, "dir=back")
		}
		fmt.Fprintf(&text, "  %s -> %s%s;\n", a.from, a.to, strings.TrimSuffix(" ["+strings.Join(attributes, ", ")+"]", " []"))
	}
	return text.String() + "}\n"
}

// dotText quotes lines, which hold no newline. Graphviz reads both escapes and HTML entities in them.
func dotText(lines ...string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;", "\n", `\n`).Replace(strings.Join(lines, "\n")) + `"`
}
