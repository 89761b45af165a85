// Package expression parses, checks and evaluates the expressions and {{ }}
// templates of a workflow. The syntax is expr-lang's. Evaluation is pure: the
// same scope always gives the same result.
package expression

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/parser/lexer"
)

// Error is a fault in an expression or a template.
type Error struct {
	Offset  int    // in bytes, into the source given
	Message string // one line
}

// Read is a use of the scope.
type Read struct {
	Path   []string // a scope name and the constant field names that follow it
	Offset int      // of the scope name, in bytes
}

// Program is an expression or a template. It is safe for concurrent use.
type Program struct {
	terms []*term
	texts []string // what surrounds the terms; nil if the program is one bare term
}

// term is one expression of a program.
type term struct {
	source string
	start  int   // where source begins in the program
	runes  []int // the byte offset of each rune of source; nil for ASCII
	reads  []Read
	flaw   error // why it cannot be compiled, whatever the scope
	tree   memo[ast.Node]
	code   memo[bytecode]
}

// Parse parses an expression.
func Parse(source string) (*Program, []Error) {
	t, errs := parseTerm(source, 0)
	if errs != nil {
		// The parser takes {{ for a map whose key is missing.
		if at := strings.Index(source, "{{"); at >= 0 && (errs[0].Offset == at+1 || strings.TrimSpace(source[:at]) == "") {
			errs[0] = Error{at, "this is an expression, not a template: drop the {{ }}"}
		}
		return nil, errs
	}
	return &Program{terms: []*term{t}}, nil
}

// Literal returns the text of a template that has no {{ }}.
func (p *Program) Literal() (string, bool) {
	if len(p.terms) > 0 {
		return "", false
	}
	return p.texts[0], true
}

// Reads lists the program's uses of the scope, in source order. The caller
// must not change them.
func (p *Program) Reads() []Read {
	if len(p.terms) == 1 {
		return p.terms[0].reads
	}
	var reads []Read
	for _, t := range p.terms {
		reads = append(reads, t.reads...)
	}
	return reads
}

func parseTerm(source string, start int) (*term, []Error) {
	if strings.TrimSpace(source) == "" {
		return nil, []Error{{start, "the expression is empty"}}
	}
	t := &term{source: source, start: start}
	if utf8.RuneCountInString(source) != len(source) {
		for at := range source {
			t.runes = append(t.runes, at)
		}
	}
	root, err := t.tree.get(t.parse)
	if err != nil {
		return nil, []Error{t.syntaxError(err)}
	}

	// A walk that knows nothing of the scope finds what holds for every scope.
	survey := checker{term: t}
	survey.check(*root)
	if survey.refusals != nil {
		return nil, inOrder(survey.refusals)
	}
	slices.SortFunc(survey.reads, func(a, b Read) int { return a.Offset - b.Offset })
	t.reads = slices.CompactFunc(survey.reads, func(a, b Read) bool { return a.Offset == b.Offset })
	t.flaw = survey.flaw
	return t, nil
}

func (t *term) parse() (*ast.Node, error) {
	if root := parsePath(t.source); root != nil {
		return &root, nil
	}
	tree, err := parseTree(t.source)
	if err != nil {
		return nil, err
	}
	return &tree.Node, nil
}

func parseTree(source string) (*parser.Tree, error) {
	// After a lexical error the parser rereads the source once for each open
	// bracket, so in a long source such errors are looked for beforehand.
	if len(source) > 256 {
		if _, err := lexer.Lex(file.NewSource(source)); err != nil {
			return nil, err
		}
	}
	return parser.Parse(source)
}

func (t *term) syntaxError(err error) Error {
	fault := &file.Error{Message: err.Error()}
	errors.As(err, &fault)
	message, at := fault.Message, t.index(fault.From)
	brace := strings.LastIndexByte(t.source[:at], '{')
	switch token, unexpected := strings.CutPrefix(message, "unexpected token "); {
	case token == "EOF":
		return Error{t.start + len(strings.TrimRight(t.source, " \t\r\n")), "the expression ends too soon"}
	case token == `Operator("=")`:
		message = `unexpected "="; to compare, write ==`
	case token == `Operator(":")` && brace >= 0 && len(strings.Fields(t.source[brace+1:at])) == 1:
		message = `unexpected ":"; an object made by a closure needs parentheses, as in map(list, ({key: .field}))`
	case unexpected:
		_, token, _ = strings.Cut(token, "(")
		message = "unexpected " + strings.TrimSuffix(token, ")")
	case message == "literal not terminated":
		message = "the string is not closed"
	case strings.Contains(message, "exceeds maximum allowed"):
		message = tooLarge()
	}
	return Error{t.start + at, oneLine(message, 200)}
}

// index converts a position in runes, as the parser counts, to an index of source.
func (t *term) index(position int) int {
	switch {
	case t.runes == nil:
		return min(max(position, 0), len(t.source))
	case position >= len(t.runes):
		return len(t.source)
	}
	return t.runes[max(position, 0)]
}

// inOrder sorts errors by offset and drops repeats, which arise because the
// parser shares a node between the halves of a < b < c and of a ?: b.
func inOrder(errs []Error) []Error {
	slices.SortStableFunc(errs, func(a, b Error) int { return a.Offset - b.Offset })
	return slices.Compact(errs)
}

// oneLine collapses white space and keeps at most limit runes.
func oneLine(text string, limit int) string {
	head := fmt.Sprintf("%.*s", limit, text)
	line := strings.Join(strings.Fields(head), " ")
	if len(head) < len(text) {
		line += "…"
	}
	return line
}
