package modeltest

import (
	"bytes"
	"fmt"

	"gopkg.in/yaml.v3"
)

// A Reply is the model's answer to one request: text, a tool call, both, an
// HTTP error, or silence.
type Reply struct {
	Text  string         `yaml:"text"` // with Status, the error's message
	Tool  string         `yaml:"tool"`
	Input map[string]any `yaml:"input"` // the tool's

	Status     int `yaml:"status"`
	RetryAfter int `yaml:"retryAfter"` // seconds, sent with Status

	Hang   bool `yaml:"hang"`   // say nothing until the client goes away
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
