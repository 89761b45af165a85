package schema

import "strings"

// extent measures from the bracket that starts text to its partner, without
// asking whether what lies between is JSON. Lacking a partner, it stops before
// the next fence line: no valid JSON holds one, as its strings never span lines.
func extent(text string) (length int, closed bool) {
	depth, inString := 0, false
	for at := 0; at < len(text); at++ {
		switch c := text[at]; {
		case c == '\n':
			if inString = false; isFence(text[at+1:]) {
				return at + 1, false
			}
		case c == '"':
			inString = !inString
		case inString:
			if c == '\\' {
				at++
			}
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			if depth--; depth == 0 {
				return at + 1, true
			}
		}
	}
	return len(text), false
}

func isFence(text string) bool {
	text = strings.TrimLeft(text, blank)
	return strings.HasPrefix(text, "```") || strings.HasPrefix(text, "~~~")
}
