package codex

import (
	"crypto/sha256"
	"fmt"

	"github.com/fleet/fleet/internal/provider"
)

// A session is a thread that is only ever forked, with the totals that a fork
// counts on from, and a digest of the system prompt that it holds.
type session struct {
	thread string
	total  tokens
	system string
}

const sessionFormat = "%s %d %d %s"

func (s session) String() string {
	return fmt.Sprintf(sessionFormat, s.thread, s.total.InputTokens, s.total.OutputTokens, s.system)
}

func parseSession(text string) (s session, err error) {
	if text == "" {
		return s, nil
	}
	if _, err := fmt.Sscanf(text, sessionFormat, &s.thread, &s.total.InputTokens, &s.total.OutputTokens, &s.system); err != nil {
		return s, fmt.Errorf("cannot continue the conversation: %q is not one of codex's", text)
	}
	return s, nil
}

func digest(text string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))) }

// tokens include those that were cached, and those of reasoning.
type tokens struct{ InputTokens, OutputTokens int }

// A meter holds a thread's totals when the turn began, and now.
type meter struct{ before, now tokens }

func (t *turn) count(thread string, total, last tokens) {
	m := t.threads[thread]
	if m == nil || total.InputTokens < m.before.InputTokens { // a subagent's, or totals that were not restored
		m = &meter{before: tokens{total.InputTokens - last.InputTokens, total.OutputTokens - last.OutputTokens}}
		t.threads[thread] = m
	}
	m.now = total
	t.report.Spent(t.spent())
}

func (t *turn) spent() (spend provider.Spend) {
	for _, m := range t.threads {
		spend.InputTokens += m.now.InputTokens - m.before.InputTokens
		spend.OutputTokens += m.now.OutputTokens - m.before.OutputTokens
	}
	return spend
}
