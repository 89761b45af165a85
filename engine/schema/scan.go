package schema

import (
	"encoding/json"
	"strings"

	"github.com/fleet/fleet/engine/expression"
)

const (
	blank = " \t\r"
	space = blank + "\n"
)

// answer is the part of a reply that was meant as its result, valid or not.
type answer struct {
	from, to int
	doubt    string // why nothing can be taken, if so
}

// scanner reads a reply from start to end, keeping the last answer it meets.
type scanner struct {
	reply string
	wants shape
	last  answer

	fenced   bool // inside a code fence
	unclosed bool // some bracket so far was never closed
	rereads  int  // bytes that may yet be read twice, which keeps the scan linear
}

func finalAnswer(reply string, s *Schema) answer {
	sc := scanner{reply: reply, wants: shapeOf(s), last: answer{doubt: "the reply holds no JSON answer"}, rereads: len(reply) + 1<<20}
	for at := 0; at < len(reply); {
		at = sc.line(at)
	}
	return sc.last
}

// line reads the line that starts at the index at, and any value or code
// block that begins on it. It returns the start of the next unread line.
func (sc *scanner) line(at int) int {
	end := sc.lineEnd(at)
	text := strings.Trim(sc.reply[at:end], blank)
	if isFence(text) {
		if info := strings.TrimLeft(text, text[:1]); !strings.ContainsAny(info, "`{[") {
			return sc.fence(text[:len(text)-len(info)], strings.TrimSpace(info), min(end+1, len(sc.reply)))
		}
	}
	if from, ok := sc.scalar(at, end); ok {
		sc.take(from, end)
		return end + 1
	}
	for {
		i := strings.IndexAny(sc.reply[at:end], "{[")
		if i < 0 {
			return end + 1
		}
		if at = sc.bracket(at + i); at > end {
			if sc.reply[at-1] == '\n' {
				return at
			}
			end = sc.lineEnd(at)
		}
	}
}

func (sc *scanner) lineEnd(at int) int {
	if i := strings.IndexByte(sc.reply[at:], '\n'); i >= 0 {
		return at + i
	}
	return len(sc.reply)
}

func isFence(text string) bool {
	text = strings.TrimLeft(text, blank)
	return strings.HasPrefix(text, "```") || strings.HasPrefix(text, "~~~")
}

// fence handles the line that opens or closes a code block; body follows it.
// A block marked as JSON is an answer whatever it holds. One in another
// language is passed over, unless it starts as JSON does.
func (sc *scanner) fence(marker, language string, body int) int {
	if language == "" {
		sc.fenced = !sc.fenced
		return body
	}
	end := body
	for end < len(sc.reply) && !strings.HasPrefix(strings.TrimLeft(sc.reply[end:], blank), marker) {
		end = min(sc.lineEnd(end)+1, len(sc.reply))
	}
	content := strings.Trim(sc.reply[body:end], space)
	bracketed := strings.HasPrefix(content, "{") || strings.HasPrefix(content, "[")
	isJSON := strings.HasPrefix(strings.ToLower(language), "json")
	if bracketed && end == len(sc.reply) { // the closing fence may follow the value on its line
		if length, closed := extent(content); closed && strings.HasPrefix(strings.TrimLeft(content[length:], blank), marker) {
			sc.fenced = false
			return body
		}
	}
	if isJSON || bracketed && (json.Valid([]byte(content)) || sc.wants.opensLikeJSON(content, false)) {
		sc.take(body, end)
	}
	sc.fenced = false
	return sc.lineEnd(end) + 1
}

// scalar finds a string, number, bool or null that is the whole line, or
// all of it after a label and a colon, if the schema could want one.
func (sc *scanner) scalar(from, to int) (int, bool) {
	if !sc.wants.scalar {
		return 0, false
	}
	isScalar := func(text string) bool {
		text = strings.Trim(text, blank)
		return text != "" && strings.IndexByte(`"-0123456789tfn`, text[0]) >= 0 && json.Valid([]byte(text))
	}
	line := sc.reply[from:to]
	if isScalar(line) {
		return from, true
	}
	label, rest, _ := strings.Cut(line, ": ")
	label = strings.ToLower(label)
	return to - len(rest), (strings.HasSuffix(label, "answer") || strings.HasSuffix(label, "result")) && isScalar(rest)
}

// bracket reads what the bracket at the index from opens, and returns where to go on.
func (sc *scanner) bracket(from int) int {
	length, closed := extent(sc.reply[from:])
	to := from + length
	c := candidate{before: sc.reply[:from], text: sc.reply[from:to], after: sc.reply[to:], fenced: sc.fenced}
	if closed {
		switch sc.wants.judge(c) {
		case meant:
			sc.take(from, to)
		case doubtful:
			sc.last = answer{from, to, "it is not clear whether the last " + clip(c.text) + " in the reply is the answer; end the reply with the JSON alone"}
		}
		return to
	}
	sc.unclosed = true
	if sc.rereads -= length; sc.rereads < 0 || sc.wants.opensLikeJSON(c.text, c.setApart()) {
		sc.take(from, to)
		return to
	}
	if sc.wants.typ.Fits(expression.List) && startsWithNumber(c.text) {
		sc.take(from, to) // a list cut off, or an interval such as [0, 1)
	}
	return from + 1
}

func (sc *scanner) take(from, to int) {
	sc.last = answer{from: from, to: to}
	if !sc.unclosed {
		return
	}
	before := strings.TrimRight(sc.reply[:from], space)
	after := strings.TrimLeft(sc.reply[to:], space)
	if strings.HasSuffix(before, `":`) || strings.HasSuffix(before, ",") || strings.HasSuffix(before, "[") ||
		strings.HasPrefix(after, "}") || strings.HasPrefix(after, "]") {
		sc.last.doubt = "the last JSON in the reply is part of a larger value that is cut off or not valid"
	}
}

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
