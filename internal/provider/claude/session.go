package claude

import (
	"fmt"

	"github.com/fleet/fleet/internal/provider"
)

// A session is the CLI's id for a conversation, with the totals that the CLI
// will count on from when the conversation is forked for the next turn.
type session struct {
	id            string
	input, output int
	costUSD       float64
}

const sessionFormat = "%s %d %d %g"

func (s session) String() string {
	return fmt.Sprintf(sessionFormat, s.id, s.input, s.output, s.costUSD)
}

func parseSession(text string) (s session, err error) {
	if text == "" {
		return s, nil
	}
	if _, err := fmt.Sscanf(text, sessionFormat, &s.id, &s.input, &s.output, &s.costUSD); err != nil {
		return s, fmt.Errorf("cannot continue the conversation: %q is not one of claude's", text)
	}
	return s, nil
}

func (r *result) session() session {
	s := session{id: r.SessionID, costUSD: r.CostUSD}
	for _, usage := range r.ModelUsage {
		s.input += usage.InputTokens + usage.CacheReadInputTokens + usage.CacheCreationInputTokens
		s.output += usage.OutputTokens
	}
	return s
}

// spentSince returns the spend of this turn alone.
func (r *result) spentSince(before session) provider.Spend {
	now := r.session()
	if now.input < before.input || now.output < before.output { // the CLI did not restore its totals
		before = session{}
	}
	return provider.Spend{
		InputTokens:  now.input - before.input,
		OutputTokens: now.output - before.output,
		CostUSD:      max(0, now.costUSD-before.costUSD),
		Priced:       true,
	}
}
