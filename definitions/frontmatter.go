package definitions

import (
	"errors"
	"io"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// A reader parses one file and collects its problems.
type reader struct {
	Problems
	file *File
	top  Pos // where the frontmatter opens
}

// document splits the file into its frontmatter, as a map, and its body. The
// map is nil if it cannot be read. Given keys, it drops all others unread.
func (r *reader) document(keys ...string) (*Value, Text) {
	text := r.file.Text
	open := len(text) - len(strings.TrimLeft(text, " \t\n"))
	r.top = r.file.pos(open)
	start := lineEnd(text, open)
	if !isFence(text[open:start]) {
		if r.file.foreign() {
			return &Value{Pos: r.top, IsMap: true}, r.file.span(0, len(text))
		}
		r.Errorf(r.top, `a %s starts with YAML frontmatter between two "---" lines`, r.file.Kind)
		return nil, Text{}
	}
	for end := start; end < len(text); end = lineEnd(text, end) {
		if next := lineEnd(text, end); isFence(text[end:next]) {
			return r.frontmatter(text[start:end], keys), r.file.span(next, len(text))
		}
	}
	r.Errorf(r.top, `the frontmatter is never closed; end it with a "---" line`)
	return nil, Text{}
}

func isFence(line string) bool { return strings.TrimRight(line, " \t\n") == "---" }

// lineEnd returns the offset of the line after the one that holds offset.
func lineEnd(text string, offset int) int {
	if i := strings.IndexByte(text[offset:], '\n'); i >= 0 {
		return offset + i + 1
	}
	return len(text)
}

func (r *reader) frontmatter(source string, keys []string) *Value {
	b := builder{reader: r, bangs: strings.Contains(source, "!")}
	root, failure := parseYAML(source)
	if failure != nil && !strings.Contains(source, maskedColon) {
		b.masked = true
		root, failure = parseYAML(maskColons(source))
	}
	if failure != nil {
		r.syntaxError(failure)
		r.salvageName(source)
		return nil
	}
	if keys != nil && root.Kind == yaml.MappingNode {
		var kept []*yaml.Node
		for pair := range slices.Chunk(root.Content, 2) {
			if slices.Contains(keys, pair[0].Value) {
				kept = append(kept, pair...)
			}
		}
		root.Content = kept
	}
	v := b.value(root, false)
	if b.overflowed || v.broken {
		return nil
	}
	if !v.IsMap && !v.isNull() {
		r.Errorf(v.Pos, `the frontmatter must be a map of "key: value" lines, not %s`, v.describe())
		return nil
	}
	return &Value{Pos: r.top, IsMap: true, Map: v.Map}
}

// parseYAML parses exactly one document.
func parseYAML(source string) (*yaml.Node, *yamlFailure) {
	decoder := yaml.NewDecoder(strings.NewReader(source))
	var document, extra yaml.Node
	err := decoder.Decode(&document)
	if errors.Is(err, io.EOF) {
		return &yaml.Node{Kind: yaml.MappingNode}, nil
	}
	if err == nil {
		if err = decoder.Decode(&extra); errors.Is(err, io.EOF) {
			return document.Content[0], nil
		}
	}
	if err == nil {
		at := mark{extra.Line, extra.Column}
		return nil, &yamlFailure{"a second document starts here", at, at}
	}
	return nil, failureOf(decoder, source, err)
}

// maskedColon stands in for a colon while YAML is parsed. As it is one
// character, every position stays true.
const maskedColon = "\uF8FF"

// maskColons hides the colons of unquoted descriptions. YAML forbids ": " there,
// but people write it and other tools accept it.
func maskColons(source string) string {
	var out strings.Builder
	proseIndent := -1 // the indent of the key whose prose is being read
	for line := range strings.Lines(source) {
		content := strings.TrimLeft(line, " ")
		indent, prose := len(line)-len(content), line
		if proseIndent < 0 || indent <= proseIndent && content != "\n" {
			proseIndent, prose = -1, ""
			key, rest, _ := strings.Cut(content, ": ")
			rest = strings.TrimLeft(rest, " \t")
			if (key == "description" || key == "when_to_use") && rest != "" && !strings.ContainsAny(rest[:1], "\"'|>{[&*!#\n") {
				proseIndent, prose = indent, rest
			}
		}
		out.WriteString(line[:len(line)-len(prose)])
		out.WriteString(strings.ReplaceAll(prose, ":", maskedColon))
	}
	return out.String()
}

// salvageName finds the name in frontmatter that does not parse, so that the
// broken file still claims it and no lower tier silently stands in.
func (r *reader) salvageName(source string) {
	for line := range strings.Lines(source) {
		var head struct{ Name string }
		if strings.HasPrefix(line, "name:") {
			if yaml.Unmarshal([]byte(line), &head) == nil && isName(head.Name, definitionMarks) {
				r.file.Name = head.Name
			}
			return
		}
	}
}
