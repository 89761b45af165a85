package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/runs"
)

// interactive reports whether a person can be asked. Unattended, or without a terminal, nothing prompts.
func (a *app) interactive() bool {
	return !a.host.Config.Unattended && isTerminal(a.stdin) && isTerminal(a.stderr)
}

// readLine prompts for a line. It reports false at the end of input, or on an interrupt.
func (a *app) readLine(prompt string) (string, bool) {
	fmt.Fprint(a.stderr, prompt)
	typed := make(chan []byte, 1)
	go func() {
		line := make([]byte, 4096) // a terminal gives one line to a read
		n, _ := a.stdin.Read(line)
		typed <- line[:n]
	}()
	select {
	case line := <-typed:
		if len(line) > 0 {
			return strings.TrimSpace(string(line)), true
		}
	case <-a.ctx.Done():
	}
	fmt.Fprintln(a.stderr)
	return "", false
}

func isYes(word string) bool { return slices.Contains([]string{"y", "yes"}, strings.ToLower(word)) }
func isNo(word string) bool  { return slices.Contains([]string{"n", "no"}, strings.ToLower(word)) }

// askAtTerminal puts a waiting run's first question. It returns nil if there
// is none, or nobody answers; the run then goes on waiting.
func (a *app) askAtTerminal(r *runs.Run) (*machine.Event, error) {
	if r.Status != machine.Waiting || !a.interactive() {
		return nil, nil
	}
	waits, err := personWaits(r)
	if len(waits) == 0 {
		return nil, err
	}
	w := waits[0]
	a.notef("\n%s: %s", w.At, r.Redactor().String(w.Message))
	prompt := "y to approve or n to reject, then any comment: "
	for i, choice := range w.Choices {
		a.notef("  %d. %s", i+1, choice)
		prompt = "A choice, or n to reject, then any comment: "
	}
	for {
		line, ok := a.readLine(prompt)
		if !ok {
			return nil, nil
		}
		if answer, ok := typedAnswer(w, line); ok {
			return &answer, nil
		}
	}
}

func typedAnswer(w engine.Wait, line string) (machine.Event, bool) {
	word, comment, _ := strings.Cut(line, " ")
	choice := slices.Index(w.Choices, line)
	if choice >= 0 {
		comment = ""
	} else if choice = slices.Index(w.Choices, word); choice < 0 {
		for i := range w.Choices {
			if word == fmt.Sprint(i+1) {
				choice = i
			}
		}
	}
	comment = strings.TrimSpace(comment)
	switch {
	case choice >= 0:
		answer, err := w.Approve(w.Choices[choice], comment)
		return answer, err == nil
	case isYes(word):
		answer, err := w.Approve("", comment)
		return answer, err == nil
	}
	return w.Reject(comment), isNo(word)
}

func personWaits(r *runs.Run) ([]engine.Wait, error) {
	waits, err := r.Waits()
	return slices.DeleteFunc(waits, func(w engine.Wait) bool { return !w.Hold.ForPerson() }), err
}
