package definitions

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// skim returns at least every name and command that a file can claim, by parsing
// only those two keys. It returns nil for frontmatter too unusual to be sure of.
func skim(f *File) []string {
	source := strings.TrimLeft(f.Text, " \t\n")
	if !isFence(source[:lineEnd(source, 0)]) {
		return []string{f.Name}
	}
	if slices.ContainsFunc([]string{"\u0085", "\u2028", "\u2029"}, func(end string) bool { return strings.Contains(source, end) }) {
		return nil // YAML ends a line at these too
	}
	var head strings.Builder
	begun, wanted := false, false
	for line := range strings.Lines(source[lineEnd(source, 0):]) {
		if isFence(line) {
			break
		}
		key, _, isKey := strings.Cut(line, ":")
		switch content := strings.TrimLeft(line, " \t\n"); {
		case content == "" || content[0] == '#':
		case begun && (len(content) < len(line) || strings.HasPrefix(line, "- ")):
		case isKey && isName(key, identifierMarks):
			begun, wanted = true, key == "name" || key == "command"
		default:
			return nil
		}
		if wanted {
			head.WriteString(line)
		}
	}
	if head.Len() == 0 {
		return []string{f.Name}
	}
	root, failure := parseYAML(head.String())
	if failure != nil || strings.ContainsAny(head.String(), "!*") {
		return nil
	}
	return wordsIn(root, []string{f.Name}, false)
}

// wordsIn adds the words of all the values in a node, bar the switch of "command: false".
func wordsIn(n *yaml.Node, words []string, isCommand bool) []string {
	switch {
	case n.Kind == yaml.MappingNode:
		for pair := range slices.Chunk(n.Content, 2) {
			words = wordsIn(pair[1], words, pair[0].Value == "command")
		}
	case n.Kind == yaml.SequenceNode:
		for _, item := range n.Content {
			words = wordsIn(item, words, false)
		}
	case !isCommand || n.Tag != "!!bool":
		for word := range strings.FieldsSeq(n.Value) {
			words = append(words, strings.TrimPrefix(word, "/"))
		}
	}
	return words
}
