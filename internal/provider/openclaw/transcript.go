package openclaw

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// A Message is one entry of a session, as its gateway recorded it.
type Message struct {
	Time time.Time `json:"time,omitzero"`
	Role string    `json:"role"`
	Text string    `json:"text"`
}

// A Transcript reads a session from the files of a gateway on this computer.
type Transcript struct {
	dir, key string
	file     string
	offset   int64
}

// Transcript returns the reader of a session, or nil if the gateway keeps no sessions under a user's home.
func (g Gateway) Transcript(home, session string, main bool) *Transcript {
	profile := ".openclaw-" + g.Name
	if main || g.Role == "coordinator" {
		profile = ".openclaw"
	}
	dir := filepath.Join(home, profile, "agents", "main", "sessions")
	if _, err := os.Stat(dir); err != nil {
		return nil
	}
	return &Transcript{dir: dir, key: "agent:main:" + session}
}

// Next returns the messages that were completed since it was last called.
func (t *Transcript) Next() (messages []Message, _ error) {
	file, err := t.open()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || file.Name() != t.file || info.Size() < t.offset {
		t.file, t.offset = file.Name(), 0
	}
	for lines := bufio.NewReader(io.NewSectionReader(file, t.offset, 1<<62)); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return messages, nil
		} else if err != nil {
			return messages, err
		}
		t.offset += int64(len(line))
		if m := parseMessage(line); m.Text != "" {
			messages = append(messages, m)
		}
	}
}

func (t *Transcript) open() (*os.File, error) {
	path := filepath.Join(t.dir, "sessions.json")
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var sessions map[string]struct{ SessionID string }
	if err := json.Unmarshal(text, &sessions); err != nil && t.file == "" {
		return nil, fmt.Errorf("%s: %w", path, err)
	} else if err != nil { // it is being rewritten
		return os.Open(t.file)
	}
	return os.Open(filepath.Join(t.dir, filepath.Base(sessions[t.key].SessionID+".jsonl")))
}

// parseMessage returns no text for a line that is not a message.
func parseMessage(line []byte) Message {
	var entry struct {
		Type      string
		Timestamp json.RawMessage
		Message   struct {
			Role    string
			Content json.RawMessage
		}
	}
	if json.Unmarshal(line, &entry) != nil || entry.Type != "message" {
		return Message{}
	}
	m := Message{Role: entry.Message.Role}
	var millis int64
	if json.Unmarshal(entry.Timestamp, &m.Time) != nil && json.Unmarshal(entry.Timestamp, &millis) == nil {
		m.Time = time.UnixMilli(millis).UTC()
	}
	var blocks []struct{ Type, Text string }
	if json.Unmarshal(entry.Message.Content, &m.Text) != nil && json.Unmarshal(entry.Message.Content, &blocks) == nil {
		for _, b := range blocks {
			if b.Type == "text" {
				m.Text += b.Text + "\n"
			}
		}
	}
	m.Text = strings.TrimSpace(m.Text)
	return m
}
