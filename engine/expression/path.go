package expression

import (
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
)

const maxPathLength = 256

// parsePath gives the parser's tree for a plain path such as stages.a.text, or
// nil for any other source. Most expressions are one, and this is far quicker.
func parsePath(source string) (node ast.Node) {
	if len(source) > maxPathLength {
		return nil
	}
	path := strings.TrimLeft(source, " ")
	at := len(source) - len(path)
	for word := range strings.SplitSeq(strings.TrimRight(path, " "), ".") {
		if !isPlainName(word) {
			return nil
		}
		place := file.Location{From: at, To: at + len(word)}
		if node == nil {
			node = &ast.IdentifierNode{Value: word}
		} else {
			field := &ast.StringNode{Value: word}
			field.SetLocation(place)
			node = &ast.MemberNode{Node: node, Property: field}
		}
		node.SetLocation(place)
		at = place.To + len(".")
	}
	return node
}

func isPlainName(word string) bool {
	switch word {
	case "", "true", "false", "nil", "not", "in", "or", "and", "matches", "contains", "startsWith", "endsWith", "let", "if", "else":
		return false
	}
	for i, c := range word {
		if letter := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || c == '_'; !letter && (i == 0 || c < '0' || c > '9') {
			return false
		}
	}
	return true
}
