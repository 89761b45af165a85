package tui

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fleet/fleet/internal/coordinator"
)

// pause is how long a question must be in sight, with the input empty and no key
// pressed, before keys go to it. Keys meant for something else cannot answer it.
const pause = 700 * time.Millisecond

// A pauseOver ends the card's pause of that number.
type pauseOver int

// A card shows one of the open questions.
type card struct {
	open   []coordinator.Question
	shown  int
	at     int // the option marked with the arrows; none is at first
	armed  bool
	pauses int // how many have begun; only the latest counts
}

type option struct {
	label  string
	answer coordinator.Answer
}

// fitsCard reports whether a question is short enough for its card. Others are read in the transcript.
func fitsCard(text string) bool { return len(text) <= 200 && strings.Count(text, "\n") < 3 }

func (c *card) question() *coordinator.Question {
	if len(c.open) == 0 {
		return nil
	}
	return &c.open[c.shown]
}

// update keeps the question that is shown while it is open, and reports whether it has changed.
func (c *card) update(open []coordinator.Question) bool {
	was := c.question()
	if i := slices.IndexFunc(open, func(q coordinator.Question) bool { return was != nil && q.ID == was.ID }); i >= 0 {
		c.open, c.shown = open, i
		return false
	}
	*c = card{open: open, at: -1, pauses: c.pauses + 1}
	return was != nil || len(open) > 0
}

func (c *card) turn(by int) { c.shown, c.at = step(c.shown, by, len(c.open)), -1 }

func (c *card) options() (options []option) {
	q := c.question()
	for _, choice := range q.Choices {
		options = append(options, option{oneLine(choice), coordinator.Answer{Choice: choice}})
	}
	if q.Approval && len(options) == 0 {
		options = append(options, option{label: "Approve"})
	}
	if q.Approval {
		options = append(options, option{"Reject", coordinator.Answer{Reject: true}})
	}
	return options
}

// picked returns the option that is marked, or else the one whose name or number is all that was typed.
func (c *card) picked(typed string) int {
	if !c.armed || c.at >= 0 {
		return c.at
	}
	options := c.options()
	if i := slices.IndexFunc(options, func(o option) bool { return typed != "" && strings.EqualFold(o.label, typed) }); i >= 0 {
		return i
	}
	if n, err := strconv.Atoi(typed); err == nil && n >= 1 && n <= len(options) {
		return n - 1
	}
	return -1
}

// answer returns what Enter would answer, if anything.
func (c *card) answer(typed string) (coordinator.Answer, bool) {
	i := c.picked(typed)
	if i < 0 {
		return coordinator.Answer{Comment: typed}, c.armed && typed != "" && !c.question().Approval
	}
	answer := c.options()[i].answer
	if c.at >= 0 {
		answer.Comment = typed
	}
	return answer, true
}

func (c *card) view(typed string, width, room int) []string {
	q := c.question()
	if q == nil {
		return nil
	}
	title := "Question from " + oneLine(q.From)
	if q.Approval {
		title = "Approval for " + oneLine(q.From)
	}
	if title = bold.on(title); len(c.open) > 1 {
		title += faint.on(fmt.Sprintf(" · %d of %d, ←→ for the others", c.shown+1, len(c.open)))
	}
	rows := []string{oneLine(q.Text), faint.on("It is in the conversation in full.")}
	if fitsCard(q.Text) {
		rows = wrap(strings.TrimSpace(clean(q.Text)), width-4)
	}
	options := c.options()
	rows = append(rows, pointed(len(options), c.picked(typed), room, func(i int, name ink) string {
		return name.on(fmt.Sprintf("%d. %s", i+1, options[i].label))
	})...)
	if len(options) > room {
		rows = append(rows, faint.on(fmt.Sprintf("  %d choices in all", len(options))))
	}
	return boxed(asking, title, append(rows, faint.on(c.hint(typed))), width)
}

func (c *card) hint(typed string) string {
	switch q := c.question(); {
	case !c.armed && typed != "":
		return "Send or clear your message, then answer."
	case !c.armed:
		return "…"
	case c.at >= 0:
		return "Enter answers, with any text as a comment · Esc unmarks"
	case q.Approval:
		return "Choose with ↑↓ or a number, then Enter"
	case len(q.Choices) > 0:
		return "Choose with ↑↓ or a number, or type an answer, then Enter"
	}
	return "Type an answer, then Enter"
}
