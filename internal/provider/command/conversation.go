package command

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleet/fleet/internal/provider"
)

// A turn is one exchange. Its file is named by its content, and that name is
// the session which ends with it.
type turn struct{ previous, prompt, reply string }

// turnHeader precedes the prompt and the reply, which are kept byte for byte.
const turnHeader = "previous %q, prompt of %d bytes"

func saveTurn(dir string, t turn) (session string, err error) {
	path, err := provider.Store(dir, ".turn", fmt.Appendf(nil, turnHeader+"\n%s%s", t.previous, len(t.prompt), t.prompt, t.reply))
	if err != nil {
		return "", err
	}
	return filepath.Base(path), nil
}

// loadConversation returns the turns of a session, oldest first.
func loadConversation(dir, session string) ([]turn, error) {
	var turns []turn
	for session != "" {
		data, err := os.ReadFile(filepath.Join(dir, session))
		if err != nil {
			return nil, fmt.Errorf("cannot continue the conversation: %w", err)
		}
		header, body, _ := strings.Cut(string(data), "\n")
		var t turn
		var size uint
		if _, err := fmt.Sscanf(header, turnHeader, &t.previous, &size); err != nil || size > uint(len(body)) {
			return nil, fmt.Errorf("cannot continue the conversation: %s is damaged", filepath.Join(dir, session))
		}
		t.prompt, t.reply = body[:size], body[size:]
		turns, session = append(turns, t), t.previous
	}
	slices.Reverse(turns)
	return turns, nil
}

// input is what the program reads: the system prompt, the earlier turns and the prompt.
func input(req provider.Request, history []turn) string {
	var text strings.Builder
	if system := req.SystemPrompt(); system != "" {
		text.WriteString(system + "\n\n")
	}
	for _, t := range history {
		fmt.Fprintf(&text, "<earlier-prompt>\n%s\n</earlier-prompt>\n<your-reply>\n%s\n</your-reply>\n\n", t.prompt, t.reply)
	}
	text.WriteString(req.Prompt)
	return text.String()
}
