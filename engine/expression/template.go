package expression

import "strings"

// maxUnclosed keeps scanning linear: each unclosed {{ costs a pass to the end.
const maxUnclosed = 10

// ParseTemplate parses text with {{ }} expressions in it, and returns all of
// its errors. A template that is exactly one {{ }} keeps that value's type.
func ParseTemplate(source string) (*Program, []Error) {
	var (
		p    Program
		errs []Error
		at   int
	)
	for unclosed := 0; unclosed < maxUnclosed; {
		text, rest, found := strings.Cut(source[at:], "{{")
		p.texts = append(p.texts, text)
		if !found {
			break
		}
		at += len(text) + len("{{")
		length, closed := termLength(rest)
		if !closed {
			errs = append(errs, Error{at - len("{{"), whyUnclosed(rest)})
			unclosed++
			continue
		}
		t, faults := parseTerm(rest[:length], at)
		p.terms, errs = append(p.terms, t), append(errs, faults...)
		at += length + len("}}")
	}
	if errs != nil {
		return nil, errs
	}
	if len(p.terms) == 1 && p.texts[0] == "" && p.texts[1] == "" {
		p.texts = nil
	}
	return &p, nil
}

func whyUnclosed(text string) string {
	if line, _, more := strings.Cut(text, "\n"); more {
		if quote := strings.LastIndexAny(line, `'"`); quote >= 0 && strings.Count(line, line[quote:quote+1])%2 == 1 && strings.HasPrefix(text[len(line)+1:], line[quote:quote+1]) {
			return `a string in this {{ holds a line break; within YAML's double quotes, write \\n for \n`
		}
	}
	return `this {{ is not closed; for the braces themselves, write {{ "{{" }}`
}

// termLength finds the first }} that is outside strings, comments and braces.
func termLength(text string) (length int, closed bool) {
	depth := 0
	for at := 0; at < len(text); at++ {
		switch rest := text[at:]; {
		case depth == 0 && strings.HasPrefix(rest, "}}"):
			return at, true
		case rest[0] == '{':
			depth++
		case rest[0] == '}':
			depth = max(depth-1, 0)
		case rest[0] == '"' || rest[0] == '\'' || rest[0] == '`':
			at += closingQuote(rest)
		case strings.HasPrefix(rest, "/*"):
			comment, _, _ := strings.Cut(rest[2:], "*/")
			at += len(comment) + 3
		case strings.HasPrefix(rest, "//"):
			for at+1 < len(text) && text[at+1] != '\n' && !strings.HasPrefix(text[at+1:], "}}") {
				at++
			}
		}
	}
	return 0, false
}

// closingQuote returns the index at which the string that opens text ends.
func closingQuote(text string) int {
	quote := text[0]
	for at := 1; at < len(text); at++ {
		switch {
		case text[at] == quote, text[at] == '\n' && quote != '`':
			return at
		case text[at] == '\\' && quote != '`':
			at++
		}
	}
	return len(text)
}
