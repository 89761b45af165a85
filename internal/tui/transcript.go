package tui

import (
	"regexp"
	"strings"
	"sync"

	"github.com/fleet/fleet/internal/coordinator"
)

const transcriptLines = 200_000

// A transcript is the conversation. The reply under way stays at its end, whatever else comes meanwhile.
type transcript struct {
	pane
	settled int // how many lines are not that reply's
	reply   strings.Builder
	last    coordinator.Kind // of the settled lines
}

func (t *transcript) welcome(workspace string) {
	t.lines = []line{
		{lead: chosen.on("fleet") + "  ", text: oneLine(workspace), ink: faint, brief: true},
		{text: "Say what you want done, or type / for commands and workflows. ? lists the keys.", ink: faint},
	}
	t.settled = len(t.lines)
}

func (t *transcript) add(events []coordinator.Event) {
	t.lines = t.lines[:t.settled]
	for _, e := range events {
		switch e.Kind {
		case coordinator.Delta:
			t.reply.WriteString(e.Text)
		case coordinator.Reply:
			t.reply.Reset()
		case coordinator.ToolCall, coordinator.Idle:
			t.append(coordinator.Reply, t.replySoFar())
			t.reply.Reset()
		}
		t.append(e.Kind, linesFor(e))
	}
	t.forget(transcriptLines)
	t.settled = len(t.lines)
	if lines := t.replySoFar(); lines != nil {
		t.lines = append(append(t.lines, line{}), lines...)
	}
}

func (t *transcript) replySoFar() []line {
	return linesFor(coordinator.Event{Kind: coordinator.Reply, Text: t.reply.String()})
}

// append leaves a blank line round what is said, and none within a run of news or output.
func (t *transcript) append(kind coordinator.Kind, lines []line) {
	if len(lines) == 0 {
		return
	}
	if kind == coordinator.User || kind == coordinator.Reply || t.last == coordinator.Reply || t.last == "" {
		t.lines = append(t.lines, line{})
	}
	t.lines, t.last = append(t.lines, lines...), kind
}

func linesFor(e coordinator.Event) []line {
	text := strings.TrimRight(clean(e.Text), "\n")
	switch e.Kind {
	case coordinator.Output:
		return line{lead: "  ", table: true}.filled(text)
	case coordinator.QuestionOpened:
		if !fitsCard(e.Question.Text) {
			return asked(e.Question)
		}
	case coordinator.QuestionClosed:
		answer := line{lead: asking.on("  ↳ ")}.filled(text)
		if fitsCard(e.Question.Text) {
			return append(asked(e.Question), answer...)
		}
		return answer
	}
	if strings.TrimSpace(text) == "" {
		return nil
	}
	switch e.Kind {
	case coordinator.User:
		return line{lead: chosen.on("❯ "), ink: bold}.filled(text)
	case coordinator.Reply:
		return markdown(text)
	case coordinator.ToolCall:
		return called(oneLine(text))
	case coordinator.WorkerChanged:
		return line{lead: "  " + mark(e.Worker.Status) + " "}.filled(text)
	case coordinator.Notice:
		return line{lead: faint.on("  · "), ink: faint}.filled(text)
	case coordinator.Failure:
		return line{lead: red.on("  ✗ "), ink: red}.filled(text)
	case coordinator.Stuck:
		return line{lead: red.on("  ! ")}.filled("stuck: " + text)
	}
	return nil
}

var jsonKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^\{|,)"(\w+)":`) })

// called gives a tool call one row, and why it was denied its own.
func called(text string) []line {
	text, why, denied := strings.Cut(text, " (denied: ")
	tool, input, _ := strings.Cut(text, " ")
	if strings.HasPrefix(input, "{") {
		input = strings.TrimLeft(jsonKey().ReplaceAllString(strings.TrimSuffix(input, "}"), " $1="), "{ ")
	}
	lines := []line{{lead: faint.on("  ▸ ") + tool + " ", text: input, ink: faint, brief: true}}
	if denied {
		lines = append(lines, line{lead: "    ", text: "denied: " + strings.TrimSuffix(why, ")"), ink: red})
	}
	return lines
}

func asked(q *coordinator.Question) []line {
	return line{lead: asking.on("  ? ")}.filled(oneLine(q.From) + ": " + strings.TrimSpace(clean(q.Text)))
}
