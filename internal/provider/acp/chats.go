package acp

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/google/uuid"

	"github.com/fleet/fleet/internal/durable"
	"github.com/fleet/fleet/internal/provider"
)

// chats are the Gemini CLI's records of conversations, as a turn sees them.
type chats struct {
	home  string
	began time.Time
}

func recordSuffix(id sdk.SessionId) string { return fmt.Sprintf("-%.8s.jsonl", id) }

// read returns a conversation's records, by path.
func (c chats) read(id sdk.SessionId) (records map[string][]byte, err error) {
	records = map[string][]byte{}
	names, err := fs.Glob(os.DirFS(c.home), "tmp/*/chats/session-*"+recordSuffix(id))
	for _, name := range names {
		path := filepath.Join(c.home, name)
		if records[path], err = os.ReadFile(path); err != nil {
			break
		}
	}
	return records, err
}

// fork copies a conversation under a new id, since the CLI can only add to one.
func (c chats) fork(id sdk.SessionId) (sdk.SessionId, error) {
	records, err := c.read(id)
	if err != nil {
		return "", err
	}
	if len(records) == 0 {
		return "", fmt.Errorf("cannot continue the conversation: gemini has no record of %s under %s", id, c.home)
	}
	fork := sdk.SessionId(uuid.NewString())
	for path, data := range records {
		path = strings.TrimSuffix(path, recordSuffix(id)) + recordSuffix(fork)
		if err := durable.WriteFile(path, bytes.ReplaceAll(data, []byte(id), []byte(fork))); err != nil {
			return "", err
		}
	}
	return fork, nil
}

// spent adds up the turn's messages, since a prompt that fails reports no usage. It is zero if they cannot be read.
func (c chats) spent(id sdk.SessionId) (spend provider.Spend) {
	records, _ := c.read(id)
	counted := map[string]bool{} // a message is written again each time that it changes
	for _, data := range records {
		for line := range bytes.Lines(data) {
			var message struct {
				ID        string
				Timestamp time.Time
				Tokens    *struct{ Input, Output, Thoughts int }
			}
			if json.Unmarshal(line, &message) == nil && message.Tokens != nil && message.Timestamp.After(c.began) && !counted[message.ID] {
				counted[message.ID] = true
				spend.InputTokens += message.Tokens.Input
				spend.OutputTokens += message.Tokens.Output + message.Tokens.Thoughts
			}
		}
	}
	return spend
}
