// Package complete speaks to the completion of bash, zsh and fish. Each one's
// script passes the line so far to "fleet __complete", and reads a reply a line.
package complete

import (
	"embed"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/kballard/go-shellquote"

	"github.com/fleet/fleet/internal/redact"
)

//go:embed fleet.bash fleet.zsh fleet.fish
var scripts embed.FS

// Script returns what a shell must load.
func Script(shell string) (string, error) {
	text, err := scripts.ReadFile("fleet." + shell)
	return string(text), err
}

// A Candidate is a word that could be typed.
type Candidate struct{ Word, Help string }

// A Line is a command line up to the cursor, without quoting.
type Line struct {
	Before []string // the words between the program's name and Word
	Word   string

	quoted bool // the cursor is within quotes
}

// Parse splits a line as a shell would, and expands nothing.
func Parse(line string) Line {
	const cursor = "\x00" // keeps an empty last word
	for _, closing := range []string{"", `"`, "'"} {
		if words, err := shellquote.Split(line + cursor + closing); err == nil {
			last := len(words) - 1
			program := slices.IndexFunc(words, func(word string) bool { return !strings.Contains(word, "=") })
			return Line{words[min(program+1, last):last], strings.TrimSuffix(words[last], cursor), closing != ""}
		}
	}
	return Line{}
}

// Replies writes the candidates that go on from the line's last word, in the way that a shell takes as
// text. For bash, replaced is the end of that word which a reply takes the place of.
func (l Line) Replies(shell, replaced string, candidates []Candidate) (replies []string) {
	seen := map[string]bool{"": true}
	for _, c := range candidates {
		if seen[c.Word] || !strings.HasPrefix(c.Word, l.Word) || strings.ContainsFunc(c.Word, func(r rune) bool { return !unicode.IsPrint(r) }) {
			continue
		}
		seen[c.Word] = true
		help := fmt.Sprintf("%.100s", strings.Join(strings.Fields(redact.Printable(c.Help)), " "))
		switch shell {
		case "zsh":
			escape := strings.NewReplacer(`\`, `\\`, ":", `\:`)
			replies = append(replies, escape.Replace(c.Word)+strings.TrimSuffix(":"+help, ":"))
		case "fish":
			replies = append(replies, c.Word+"\t"+help)
		default:
			if reply, ok := l.forBash(c.Word, replaced); ok {
				replies = append(replies, reply)
			}
		}
	}
	return replies
}

// forBash quotes a word, since bash puts a reply on the line as it is.
func (l Line) forBash(word, replaced string) (string, bool) {
	if !l.quoted {
		replaced = Parse("fleet " + replaced).Word
	}
	kept, ok := strings.CutSuffix(l.Word, replaced)
	rest := strings.TrimPrefix(word, kept)
	if l.quoted {
		return rest, ok && !strings.ContainsAny(rest, "\"'`$\\!")
	}
	var text strings.Builder
	for _, c := range rest {
		if !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune("-_./,:=+@", c) {
			text.WriteByte('\\')
		}
		text.WriteRune(c)
	}
	return text.String(), ok
}
