package tasks

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

// MaxChecklist is the size of the largest checklist, in bytes.
const MaxChecklist = 8 << 20

// A Checklist is the items of a Markdown file that have a box.
type Checklist struct {
	// File tells one checklist from another, unless it is "".
	File  string
	Items []*Item
	// Skipped are the titles of those whose box has another mark than x, such as [-].
	Skipped []string
}

// An Item is a task as a checklist has it. Its After holds ids or titles.
type Item struct {
	Spec
	Ticked bool

	under string  // its heading and the items around it
	key   string  // the same each time that it is imported
	waits []*Item // by its place in the list
}

var patterns = sync.OnceValue(func() (p struct{ box, bare, note *regexp.Regexp }) {
	p.box = regexp.MustCompile(`^\[([ xX/~>?!-]?)\](?:\s+|$|\b)`)
	p.bare = regexp.MustCompile(`(?m)^([ \t]*)(\[[ xX]\] )`)
	p.note = regexp.MustCompile(`(?i)\s*\((id|after|depends on|gates?):([^()]*)\)`)
	return p
})

// ParseChecklist reads Markdown. An item waits for those nested in it and, in a numbered list, for the one before it.
func ParseChecklist(source []byte) (*Checklist, error) {
	if len(source) > MaxChecklist {
		return nil, refusef("a checklist may be at most 8 MiB")
	} else if !utf8.Valid(source) {
		return nil, refusef("it is not UTF-8 text")
	}
	source = []byte(strings.NewReplacer("\ufeff", "", "\r\n", "\n", "\r", "\n", "\u00a0", " ").Replace(string(source)))
	source = patterns().bare.ReplaceAll(source, []byte("$1- $2")) // a box with no bullet
	r := reader{Checklist: new(Checklist), source: source, seen: map[string]int{}}
	r.block(goldmark.DefaultParser().Parse(text.NewReader(source)), place{})
	return r.Checklist, nil
}

type reader struct {
	*Checklist
	source  []byte
	heading string
	seen    map[string]int
}

// A place is what an item has from those around it.
type place struct {
	titles, after []string
	waits         []*Item
	ticked        bool
}

// block reads the items in a node, and returns the outermost.
func (r *reader) block(node ast.Node, in place) (items []*Item) {
	list, _ := node.(*ast.List)
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		var found []*Item
		switch child.Kind() {
		case ast.KindHeading:
			r.heading = r.text(child)
		case ast.KindListItem:
			found = r.item(child, in)
		case ast.KindList, ast.KindBlockquote:
			found = r.block(child, in)
		}
		if list != nil && list.IsOrdered() && slices.ContainsFunc(found, func(i *Item) bool { return !i.Ticked }) {
			in.waits = found
		}
		items = append(items, found...)
	}
	return items
}

func (r *reader) item(node ast.Node, in place) []*Item {
	first := node.FirstChild()
	if first == nil {
		return nil
	}
	line := r.text(first)
	box := patterns().box.FindStringSubmatch(line)
	if box == nil || first.Kind() != ast.KindParagraph && first.Kind() != ast.KindTextBlock {
		in.titles = append(slices.Clip(in.titles), line)
		return r.block(node, in)
	}
	item := &Item{Ticked: in.ticked || strings.EqualFold(box[1], "x"), waits: slices.Clone(in.waits)}
	item.After = slices.Clone(in.after)
	item.Title = strings.TrimSpace(patterns().note.ReplaceAllStringFunc(line[len(box[0]):], item.annotate))
	if item.Title == "" { // a blank line of a template
		return r.block(node, in)
	} else if strings.Trim(box[1], " xX") != "" {
		r.Skipped = append(r.Skipped, item.Title)
		return nil
	}
	path := strings.Join(slices.DeleteFunc(append([]string{r.heading}, in.titles...), func(s string) bool { return s == "" }), " > ")
	if item.Details = r.details(first.NextSibling()); path != "" {
		item.Details += "\nThis is part of: " + path
	}
	item.under = path
	name := cmp.Or(item.ID, path+"\n"+item.Title)
	r.seen[name]++
	item.key, r.Items = fmt.Sprintf("checklist %d %s", r.seen[name], name), append(r.Items, item)
	inner := r.block(node, place{append(slices.Clip(in.titles), item.Title), item.After, in.waits, item.Ticked})
	item.waits = append(item.waits, inner...)
	return []*Item{item}
}

// annotate takes in a note such as "(after: a, b)".
func (i *Item) annotate(note string) string {
	parts := patterns().note.FindStringSubmatch(note)
	var names []string
	for name := range strings.SplitSeq(parts[2], ",") {
		names = append(names, strings.Trim(name, " `"))
	}
	switch strings.ToLower(parts[1]) {
	case "id":
		i.ID = strings.Join(names, ",")
	case "gate", "gates":
		i.Gates = append(i.Gates, names...)
	default:
		i.After = append(i.After, names...)
	}
	return ""
}

// text returns a block's own lines as one.
func (r *reader) text(node ast.Node) string {
	var words []string
	for i := range node.Lines().Len() {
		line := node.Lines().At(i)
		words = append(words, strings.Fields(string(line.Value(r.source)))...)
	}
	return strings.Join(words, " ")
}

// details returns the text of a node and those after it, less the items that have a box.
func (r *reader) details(node ast.Node) string {
	var all strings.Builder
	for ; node != nil; node = node.NextSibling() {
		switch first := node.FirstChild(); {
		case node.Kind() == ast.KindHTMLBlock:
		case node.Kind() == ast.KindListItem:
			if first != nil && !patterns().box.MatchString(r.text(first)) {
				all.WriteString("- " + r.details(first))
			}
		case node.Lines().Len() > 0:
			all.WriteString(strings.TrimRight(string(node.Lines().Value(r.source)), "\n") + "\n")
		case first != nil && first.Type() == ast.TypeBlock:
			all.WriteString(r.details(first))
		}
	}
	return all.String()
}
