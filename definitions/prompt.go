package definitions

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	mdtext "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// markdown finds headings and the code blocks that hide them. It knows no HTML,
// as a prompt's closing tag would swallow a heading on the next line, and no
// lists, which take quadratic time when they nest.
var markdown = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(parser.WithBlockParsers(
		util.Prioritized(parser.NewCodeBlockParser(), 1),
		util.Prioritized(parser.NewATXHeadingParser(), 2),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 3),
		util.Prioritized(parser.NewParagraphParser(), 4),
	))
})

var listedFence = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("^ *([-*+]|[0-9]+[.)]) +(?:```|~~~)") })

// withoutFenceBullets blanks the bullet of each list item that opens a code
// block, so that the block is seen without its list.
func withoutFenceBullets(text string) []byte {
	source := []byte(text)
	for line := range bytes.Lines(source) {
		if !bytes.ContainsAny(line, "`~") {
			continue
		}
		if match := listedFence().FindSubmatch(line); match != nil {
			copy(match[1], bytes.Repeat([]byte(" "), len(match[1])))
		}
	}
	return source
}

// A heading is a "## title" line, with its byte offsets in the file.
type heading struct {
	title      string
	start, end int
}

func headings(body Text) (found []heading) {
	if !strings.Contains(body.Value, "##") {
		return nil
	}
	base, source := body.Pos.offset(), body.Value
	for node := markdown().Parse(mdtext.NewReader(withoutFenceBullets(source))).FirstChild(); node != nil; node = node.NextSibling() {
		if h, ok := node.(*ast.Heading); ok && h.Level == 2 && h.Lines().Len() > 0 {
			title := h.Lines().At(0)
			start := strings.LastIndexByte(source[:title.Start], '\n') + 1
			found = append(found, heading{strings.TrimSpace(source[title.Start:title.Stop]), base + start, base + lineEnd(source, start)})
		}
	}
	return found
}

func (s *Stage) needsPrompt() bool { return s.Kind == Agents && !s.Prompt.present() }

// attachSections gives each stage that needs a prompt its section of the body.
func (r *reader) attachSections(w *Workflow) {
	if !slices.ContainsFunc(w.Stages, (*Stage).needsPrompt) {
		return
	}
	stages := make(map[string]*Stage, len(w.Stages))
	for _, s := range w.Stages {
		stages[s.Name.Value] = s
	}
	var sections, others []heading
	for _, h := range headings(w.Body) {
		if stages[h.title] != nil {
			sections = append(sections, h)
		} else {
			others = append(others, h)
		}
	}
	titles := nameSet{}
	for i, h := range sections {
		end := len(r.file.Text)
		if i+1 < len(sections) {
			end = sections[i+1].start
		}
		section, s := r.file.span(h.end, end), stages[h.title]
		if titles.add(r, Text{Value: h.title, Pos: r.file.pos(h.start)}, "section") && s.needsPrompt() && section.Value != "" {
			s.Prompt = section
		}
	}
	for _, h := range others {
		if s := stages[strings.ToLower(strings.ReplaceAll(h.title, " ", "-"))]; s != nil && s.needsPrompt() {
			r.Warnf(r.file.pos(h.start), `this is not the prompt of the stage %q; for that, write "## %[1]s"`, s.Name.Value)
		}
	}
}

// A promptFinder reads a file in a folder beside a workflow. It returns nil if there is none.
type promptFinder func(folder, name string) (*File, Problems)

// attachPromptFiles gives each stage that still needs a prompt its file. The
// folder is named after the workflow or, failing that, after its file.
func (r *reader) attachPromptFiles(w *Workflow, find promptFinder) {
	folders := slices.Compact([]string{w.Name, r.file.stem()})
	for _, s := range w.Stages {
		for _, folder := range folders {
			if !s.needsPrompt() || !isName(s.Name.Value, identifierMarks) {
				break
			}
			file, problems := find(folder, s.Name.Value+KindPrompt.suffix())
			r.Problems = append(r.Problems, problems...)
			if file != nil && problems == nil {
				file.Name = w.Name + "/" + s.Name.Value
				s.Prompt, w.Prompts = file.span(0, len(file.Text)), append(w.Prompts, file)
			}
		}
	}
}
