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
	apart    bool   // set apart from the prose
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
		sc.take(from, end, true)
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

// fence handles the line that opens or closes a code block; body follows it.
// A block marked as JSON is an answer whatever it holds. One in another
// language is passed over, unless it starts as JSON does.
func (sc *scanner) fence(marker, language string, body int) int {
	if language == "" {
		sc.fenced = !sc.fenced
		return body
	}
	sc.fenced = false
	rest := strings.TrimLeft(sc.reply[body:], space)
	bracketed := strings.HasPrefix(rest, "{") || strings.HasPrefix(rest, "[")
	from, to := len(sc.reply)-len(rest), body
	if bracketed { // the closing fence may follow the value on its line
		length, _ := extent(rest)
		to = from + length
	}
	for to < len(sc.reply) && !strings.HasPrefix(strings.TrimLeft(sc.reply[to:], blank), marker) {
		to = min(sc.lineEnd(to)+1, len(sc.reply))
	}
	content := sc.reply[min(from, to):to]
	if strings.HasPrefix(strings.ToLower(language), "json") ||
		bracketed && sc.wants.opensLikeJSON(content, false) ||
		(bracketed || sc.wants.scalar) && json.Valid([]byte(content)) {
		sc.take(min(from, to), to, true)
	}
	return sc.lineEnd(to) + 1
}

// scalar finds a null that is the whole line. If the schema could want one, it
// also finds a string, number or bool, there or after "answer:" or "result:".
func (sc *scanner) scalar(from, to int) (int, bool) {
	line := sc.reply[from:to]
	if !sc.wants.scalar {
		return from, strings.Trim(line, blank) == "null"
	}
	isScalar := func(text string) bool {
		text = strings.Trim(text, blank)
		return text != "" && strings.IndexByte(`"-0123456789tfn`, text[0]) >= 0 && json.Valid([]byte(text))
	}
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
		sc.weigh(c, from, to)
		return to
	}
	sc.unclosed = true
	if sc.rereads -= length; sc.rereads < 0 || sc.wants.opensLikeJSON(c.text, c.setApart()) {
		sc.take(from, to, true)
		return to
	}
	if sc.wants.typ.Fits(expression.List) && startsWithNumber(c.text) {
		sc.take(from, to, false) // a list cut off, or an interval such as [0, 1)
	}
	return from + 1
}

// weigh sets a closed candidate against the answer so far. One in mid-sentence
// after an answer that is set apart may be a remark on it, or a correction.
func (sc *scanner) weigh(c candidate, from, to int) {
	verdict := sc.wants.judge(c)
	earlier := sc.reply[sc.last.from:sc.last.to]
	switch {
	case verdict == prose:
	case sc.last.doubt == "" && c.text == earlier:
		sc.take(from, to, sc.last.apart || c.setApart())
	case verdict == doubtful, verdict == tentative && earlier != "", sc.last.apart && !c.endsLine():
		sc.last = answer{from, to, true, "it is not clear which JSON in the reply is the answer; end the reply with that JSON alone"}
	default:
		sc.take(from, to, c.setApart())
	}
}

func (sc *scanner) take(from, to int, apart bool) {
	to = from + len(strings.TrimRight(sc.reply[from:to], space))
	sc.last = answer{from: from, to: to, apart: apart}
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
