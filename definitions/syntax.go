package definitions

import (
	"reflect"
	"regexp"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"
)

// The cures for YAML's traps.
const (
	bangTrap     = `YAML reads a leading "!" as a tag and drops it; write "not" in an expression, or put the value in quotes`
	templateTrap = `YAML reads an unquoted "{{" as a map; put the whole value in quotes`
	tabTrap      = `YAML does not allow tabs in indentation; use spaces`
	spaceTrap    = `this is a no-break space, as in text copied from a page; YAML needs a plain one`
	colonTrap    = `YAML reads ": " as the end of a key; put the value in quotes, or fix this line's indentation`
	starTrap     = `YAML reads a leading "*" as an alias, and no anchor has this name; put the value in quotes`
	escapeTrap   = `YAML reads "\" in double quotes as an escape; use single quotes, or write "\\"`
	symbolTrap   = `an unquoted YAML value cannot start with this character; put the value in quotes`
	flowTrap     = `within { } or [ ], YAML ends a value at "[" or "?"; put the value in quotes, as in "string[]"`
	indentTrap   = `YAML expected another key or list item here; check the indentation, and quote a value that goes on after a quote or bracket`
)

// A mark is a line and column of the frontmatter, from 1.
type mark struct{ line, column int }

// A yamlFailure is a syntax error.
type yamlFailure struct {
	message   string
	at, began mark // where the parser gave up, and where the construct began that it was reading
}

var yamlPrefix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^yaml: (line \d+: )?`) })

// failureOf locates a syntax error. The library's message has no column and
// often the wrong line, so the true marks are read from its parser's state.
func failureOf(decoder *yaml.Decoder, source string, err error) *yamlFailure {
	events := reflect.ValueOf(decoder).Elem().FieldByName("parser").Elem()
	state := events.FieldByName("parser")
	read := func(v reflect.Value) mark {
		return mark{int(v.FieldByName("line").Int()) + 1, int(v.FieldByName("column").Int()) + 1}
	}
	f := &yamlFailure{message: yamlPrefix().ReplaceAllString(err.Error(), ""), at: read(state.FieldByName("problem_mark"))}
	if offset := int(state.FieldByName("problem_offset").Int()); offset > 0 {
		pos := (&File{Text: source}).pos(offset)
		f.at = mark{pos.Line, pos.Column}
	} else if strings.HasPrefix(f.message, "unknown anchor") {
		f.at = read(events.FieldByName("event").FieldByName("start_mark"))
	}
	f.began = f.at
	if state.FieldByName("context").String() != "" {
		f.began = read(state.FieldByName("context_mark"))
	}
	return f
}

func (r *reader) at(m mark) Pos { return Pos{r.file, r.top.Line + m.line, m.column} }

// trapStart matches a line up to the end of an unquoted "!" or "{{" that starts a value.
var trapStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:[^"'#]|"[^"]*"|'[^']*')*?(?:: +|^ *- +|\[ *)(!|\{\{)`)
})

// falseSpace matches a line up to a no-break space in its indentation, or after its dash or its first key.
var falseSpace = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^[ -]*(?:[\w-]+:)?(\x{A0})`)
})

// syntaxError reports a failure, with the cure if it is one of YAML's traps.
func (r *reader) syntaxError(f *yamlFailure) {
	at, began := r.at(f.at), r.at(f.began)
	says := func(words string) bool { return strings.Contains(f.message, words) }
	unclosed := says("expected ',' or") || says("unexpected end of stream") || says("could not find expected ':'")
	if unclosed && began.Line != at.Line {
		at = began
	}
	start := Pos{r.file, at.Line, 1}.offset()
	line := r.file.Text[start:lineEnd(r.file.Text, start)]
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	trap := trapStart().FindStringSubmatchIndex(line)
	from := Pos{r.file, max(at.Line-1, 1), 1}.offset() // a false space may show only on the line after it
	space := falseSpace().FindStringSubmatchIndex(r.file.Text[from : start+len(line)])
	switch {
	case space != nil:
		r.Errorf(r.file.pos(from+space[2]), spaceTrap)
	case strings.Contains(indent, "\t"):
		r.Errorf(r.file.pos(start+strings.IndexByte(indent, '\t')), tabTrap)
	case trap != nil && line[trap[2]] == '!':
		r.Errorf(r.file.pos(start+trap[2]), bangTrap)
	case trap != nil:
		r.Errorf(r.file.pos(start+trap[2]), templateTrap)
	case strings.HasPrefix(at.rest(), "{{"):
		r.Errorf(at, templateTrap)
	case strings.HasPrefix(began.rest(), "*"):
		r.Errorf(began, starTrap)
	case says("mapping values are not allowed"):
		r.Errorf(at, colonTrap)
	case says("unknown escape character"):
		r.Errorf(at, escapeTrap)
	case says("cannot start any token"):
		r.Errorf(at, symbolTrap)
	case says("did not find expected key"), says("did not find expected '-'"):
		r.Errorf(at, indentTrap)
	case says("expected ',' or") && (strings.HasPrefix(at.rest(), "[]") || strings.HasPrefix(at.rest(), "?")):
		r.Errorf(at, flowTrap)
	case says("unexpected end of stream"):
		r.Errorf(began, "this quote is never closed")
	default:
		r.Errorf(at, "invalid YAML: %s", f.message)
	}
}
