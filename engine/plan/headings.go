package plan

import (
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/internal/suggest"
)

// maxCompared bounds the pairs of heading and stage that are tried for a misspelling.
const maxCompared = 100_000

// lintHeadings warns of headings that were probably meant to give a stage its prompt, and do not.
func (c *compiler) lintHeadings(w *Workflow) {
	def := w.Def
	unprompted, budget := map[string]*Stage{}, maxCompared
	var names []string
	hasSections := false
	for _, s := range w.Stages {
		if hasSections = hasSections || s.Def.Prompt.Pos.Line >= def.Body.Pos.Line; s.Def.Kind == definitions.Agents && !given(s.Def.Prompt) && !s.flawed {
			unprompted[gist(s.Name)], names = s, append(names, s.Name)
		}
	}
	warned := map[int]bool{}
	for _, p := range def.File.Warnings() {
		warned[p.Pos.Line] = true
	}
	for offset, line := range hashLines(def.Body.Value) {
		title := strings.Trim(line, "# \t\n")
		level, pos := len(line)-len(strings.TrimLeft(line, "#")), def.Body.At(offset)
		named, meant := w.Stage(title), unprompted[gist(title)]
		switch isSection := level == 2 && named != nil && named.Name == title && line[level] != title[0]; {
		case warned[pos.Line]:
		case isSection && named == meant:
			c.problems.Warnf(pos, "this section is empty, so the stage %q gets the whole body as its prompt", title)
		case isSection:
			if prompt := named.Def.Prompt.Pos; named.Def.Kind == definitions.Agents && prompt.File == def.File && prompt.Line < def.Body.Pos.Line {
				c.problems.Warnf(pos, `this section is not used, as the stage %q has a "prompt" key; remove one of them`, title)
			}
		case meant != nil && (level == 2 || hasSections || meant.Name == title && title != def.Name):
			c.problems.Warnf(pos, `this is not the prompt of the stage %q; for that, write "## %[1]s"`, meant.Name)
		case level == 2 && budget > 0 && (hasSections || title == strings.ToLower(title)):
			budget -= len(names)
			if hint := suggest.Hint(title, names); hint != "" {
				c.problems.Warnf(pos, "this heading names no stage, so it gives none its prompt%s", hint)
			}
		}
	}
}

// gist reduces "Stage 2: `Write_Docs`" and "write-docs" to the same.
func gist(title string) string {
	words := strings.FieldsFunc(strings.ToLower(title), func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) })
	for len(words) > 1 && (slices.Contains([]string{"stage", "step"}, words[0]) || strings.Trim(words[0], "0123456789") == "") {
		words = words[1:]
	}
	return strings.Join(words, "")
}

// hashLines yields the lines outside code fences that start with #, whether
// or not Markdown takes them for headings, with their offsets.
func hashLines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		offset, fenced := 0, false
		for line := range strings.Lines(text) {
			if start := strings.TrimLeft(line, " "); strings.HasPrefix(start, "```") || strings.HasPrefix(start, "~~~") {
				fenced = !fenced
			} else if !fenced && line[0] == '#' && !yield(offset, line) {
				return
			}
			offset += len(line)
		}
	}
}
