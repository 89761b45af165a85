package cli

import (
	"io"
	"strings"
	"sync"

	"github.com/fleet/fleet/internal/provider"
	"github.com/fleet/fleet/internal/redact"
)

// A speech prints an agent's words as they come. With --json it prints nothing.
type speech struct {
	mu    sync.Mutex
	chain [2]io.WriteCloser
	said  strings.Builder
}

func (a *app) newSpeech() *speech {
	out := io.Discard
	if !a.wantsJSON() && a.launched == nil {
		out = a.stdout
	}
	redacted := a.host.Redactor.WordWriter(out)
	return &speech{chain: [2]io.WriteCloser{redact.PrintableWriter(redacted), redacted}}
}

func (s *speech) Saying(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.said.WriteString(text)
	_, _ = io.WriteString(s.chain[0], text) // the work goes on without a reader
}

func (s *speech) Calling(provider.Entry) { s.endLine() }

func (s *speech) endLine() {
	s.mu.Lock()
	said := s.said.String()
	s.mu.Unlock()
	if said != "" && !strings.HasSuffix(said, "\n") {
		s.Saying("\n")
	}
}

// end prints what was not streamed of the whole reply.
func (s *speech) end(reply string) {
	said := s.said.String()
	if rest, begun := strings.CutPrefix(reply, said); begun {
		s.Saying(rest)
	} else if !strings.Contains(said, reply) {
		s.endLine()
		s.Saying(reply)
	}
	s.endLine()
	for _, w := range s.chain {
		_ = w.Close()
	}
}
