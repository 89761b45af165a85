package openclaw

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
)

const (
	maxReply = 64 << 20
	maxError = 4 << 10
)

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// An event is one piece of a streamed reply, or the body of a refusal.
type event struct {
	Choices []struct {
		Delta  message `json:"delta"`
		Finish string  `json:"finish_reason"`
	} `json:"choices"`
	Error *struct {
		Message string `json:"message"`
	} `json:"error"`
}

// Send adds a message to the agent's session, and returns the reply. Saying hears it as it comes.
func (g Gateway) Send(ctx context.Context, text string, saying func(string)) (string, error) {
	return g.chat(ctx, saying, message{"user", text})
}

func (g Gateway) chat(ctx context.Context, saying func(string), messages ...message) (reply string, err error) {
	body, err := g.post(ctx, messages)
	if err == nil {
		defer body.Close()
		reply, err = readReply(body, saying)
	}
	if err != nil && ctx.Err() != nil {
		return reply, ctx.Err()
	} else if err != nil {
		return reply, fmt.Errorf("the gateway of %s at %s: %w", g.Name, g.Origin(), err)
	}
	return reply, nil
}

func (g Gateway) post(ctx context.Context, messages []message) (io.ReadCloser, error) {
	if g.TokenEnv != "" && g.Bearer == "" {
		return nil, fmt.Errorf("its token should be in %s, which is not set", g.TokenEnv)
	}
	body, _ := json.Marshal(struct { // it holds only strings
		Model    string    `json:"model"`
		Stream   bool      `json:"stream"`
		Messages []message `json:"messages"`
	}{"openclaw", true, messages})
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, g.Origin()+"/v1/chat/completions", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("X-Openclaw-Session-Key", g.Session())
	if g.Bearer != "" {
		req.Header.Set("Authorization", "Bearer "+strings.TrimSpace(string(g.Bearer)))
	}
	resp, err := http.DefaultTransport.RoundTrip(req) // so no redirect takes the prompt elsewhere
	if err != nil {
		return nil, fmt.Errorf("it is unreachable: %w", err)
	} else if resp.StatusCode == http.StatusOK {
		return resp.Body, nil
	}
	defer resp.Body.Close()
	why, refusal := "it answered "+resp.Status, event{}
	if json.NewDecoder(io.LimitReader(resp.Body, maxError)).Decode(&refusal) == nil && refusal.Error != nil {
		why += ": " + refusal.Error.Message
	}
	if resp.StatusCode == http.StatusUnauthorized {
		why += "; check its tokenEnv or token in config.json"
	}
	return nil, errors.New(why)
}

// readReply takes a stream for a reply only if it says that it is complete, and holds some text.
func readReply(body io.Reader, saying func(string)) (string, error) {
	var reply strings.Builder
	complete := false
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, maxReply)
	for lines.Scan() {
		data, isData := bytes.CutPrefix(lines.Bytes(), []byte("data:"))
		if data = bytes.TrimSpace(data); !isData || len(data) == 0 {
			saying("") // a sign of life
			continue
		} else if string(data) == "[DONE]" {
			complete = true
			break
		}
		var e event
		if err := json.Unmarshal(data, &e); err != nil {
			return reply.String(), fmt.Errorf("its reply is malformed: %w", err)
		} else if e.Error != nil {
			return reply.String(), fmt.Errorf("it failed: %s", e.Error.Message)
		}
		for _, choice := range e.Choices {
			if reply.WriteString(choice.Delta.Content); reply.Len() > maxReply {
				return "", fmt.Errorf("its reply is over the limit of %d MiB", maxReply>>20)
			}
			saying(choice.Delta.Content)
			complete = complete || choice.Finish == "stop"
		}
	}
	switch {
	case !complete:
		return reply.String(), errors.Join(errors.New("its reply was cut short"), lines.Err())
	case strings.TrimSpace(reply.String()) == "":
		return "", errors.New("its reply is empty")
	}
	return reply.String(), nil
}
