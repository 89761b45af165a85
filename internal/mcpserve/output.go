package mcpserve

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// maxAnswer is how many bytes of a command's output an agent is given.
const maxAnswer = 32 << 10

// A clip keeps the start of what is written to it, or its end.
type clip struct {
	keepsEnd bool
	kept     []byte
	total    int
}

func (c *clip) Write(p []byte) (int, error) {
	if c.total += len(p); c.keepsEnd {
		c.kept = append(c.kept, p...)
		c.kept = c.kept[max(len(c.kept)-maxAnswer, 0):]
	} else {
		c.kept = append(c.kept, p[:min(len(p), maxAnswer-len(c.kept))]...)
	}
	return len(p), nil
}

func (c *clip) String() string {
	text, lost := strings.TrimSpace(strings.ToValidUTF8(string(c.kept), "")), c.total-len(c.kept)
	switch {
	case lost == 0:
		return text
	case c.keepsEnd:
		return fmt.Sprintf("[%d earlier bytes are left out]\n%s", lost, text)
	}
	return fmt.Sprintf("%s\n[%d more bytes are left out]", text, lost)
}

func clipped(text string) string {
	var c clip
	fmt.Fprint(&c, text)
	return c.String()
}

// command returns what a command prints, as an error unless it succeeds.
func (s *Server) command(ctx context.Context, out *clip, words ...string) (string, error) {
	code, err := s.call(words...).Run(ctx, out, out)
	text := s.Host.Redactor.String(out.String())
	if code != 0 {
		return "", fmt.Errorf("%s\n[exit code %d]", text, code)
	}
	return text, err
}

// jsonCommand is command for one that prints JSON, which is then all of the answer or the error.
func (s *Server) jsonCommand(ctx context.Context, words ...string) (string, error) {
	var out strings.Builder
	var said clip
	code, err := s.call(words...).Run(ctx, &out, &said)
	if out.Len() == 0 {
		return "", errors.Join(errors.New(s.Host.Redactor.String(said.String())), err)
	}
	text, err := fitJSON(s.Host.Redactor.String(strings.TrimSpace(out.String())))
	if err == nil && code != 0 {
		return "", errors.New(text)
	}
	return text, err
}
