package modeltest

import (
	"bytes"
	"fmt"
	"slices"

	"gopkg.in/yaml.v3"
)

// The usage that every successful reply reports.
const (
	InputTokens  = freshTokens + cacheReadTokens + cacheWriteTokens
	OutputTokens = 20

	freshTokens, cacheReadTokens, cacheWriteTokens = 70, 20, 10
)

// A Reply is the model's answer to one request: text, a tool call, both, an
// HTTP error, or silence.
type Reply struct {
	Text  string         `yaml:"text"` // with Status, the error's message
	Tool  string         `yaml:"tool"`
	Input map[string]any `yaml:"input"` // the tool's

	// When keeps the reply for a request that holds this text, or with a leading "!" does not.
	// So conversations that go on at once can each have a part of the script.
	When string `yaml:"when"`

	Status     int `yaml:"status"`
	RetryAfter int `yaml:"retryAfter"` // seconds, sent with Status

	Hang   bool `yaml:"hang"`   // say nothing until the client goes away
	Cut    bool `yaml:"cut"`    // end the stream half way
	Repeat bool `yaml:"repeat"` // answer every later request too
}

// Parse reads a script: a YAML or JSON list of replies.
func Parse(script []byte) ([]Reply, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(script))
	decoder.KnownFields(true)
	var replies []Reply
	if err := decoder.Decode(&replies); err != nil {
		return nil, fmt.Errorf("model script: %w", err)
	}
	return replies, nil
}

// Say is a reply in text.
func Say(text string) Reply { return Reply{Text: text} }

// Call is a tool call, with its input as names and values in turn.
func Call(tool string, input ...string) Reply {
	reply := Reply{Tool: tool, Input: map[string]any{}}
	for pair := range slices.Chunk(input, 2) {
		reply.Input[pair[0]] = pair[1]
	}
	return reply
}
