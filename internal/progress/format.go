package progress

import (
	"fmt"
	"strings"
	"time"

	"github.com/fleet/fleet/engine/machine"
)

// Duration writes a time span to the precision that people care about.
func Duration(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprintf("%dms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return d.Round(time.Second).String()
}

// Count writes a number with its noun.
func Count(n int, noun string) string {
	switch {
	case n == 1:
		return "1 " + noun
	case strings.HasSuffix(noun, "s"):
		return fmt.Sprintf("%d %ses", n, noun)
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Cost writes what agents cost, never passing an unknown cost off as zero.
func Cost(u machine.Usage) string {
	dollars := fmt.Sprintf("$%.2f", u.CostUSD)
	if u.CostUSD > 0 && u.CostUSD < 0.1 {
		dollars = fmt.Sprintf("$%.4f", u.CostUSD)
	}
	switch {
	case u.CostUnknown && u.CostUSD == 0:
		return "cost unknown"
	case u.CostUnknown:
		return "at least " + dollars
	}
	return dollars
}

// Spend writes agents' calls, tokens and cost.
func Spend(u machine.Usage) string {
	if u.AgentCalls == 0 {
		return "no agent calls"
	}
	spend := Count(u.AgentCalls, "agent call")
	if tokens := u.InputTokens + u.OutputTokens; tokens > 0 {
		spend += ", " + Count(tokens, "token")
	}
	return spend + ", " + Cost(u)
}

// Outcome writes a status with its reason, if it has one.
func Outcome[R ~string](status machine.Status, reason R) string {
	if reason == "" {
		return string(status)
	}
	return fmt.Sprintf("%s (%s)", status, reason)
}

// label names a step or a stage's visit for people.
func label(at machine.Address) string {
	name := machine.Address{Path: at.Path, Stage: at.Stage, Item: at.Item}.String()
	if at.Visit > 1 {
		name += fmt.Sprint(", visit ", at.Visit)
	}
	if at.Attempt > 1 {
		name += fmt.Sprint(", attempt ", at.Attempt)
	}
	return name
}

// lastLines returns the end of a text, indented, with long lines cut.
func lastLines(text string, n int) string {
	if text = strings.TrimSpace(text); text == "" {
		return ""
	}
	lines := strings.Split(text, "\n")
	var out strings.Builder
	for _, line := range lines[max(0, len(lines)-n):] {
		fmt.Fprintf(&out, "\n          | %.300s", line)
	}
	return out.String()
}
