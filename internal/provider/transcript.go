package provider

import "io"

// An EntryKind says what an Entry records.
type EntryKind string

// The kinds of entry.
const (
	Prompted EntryKind = "prompt"
	Called   EntryKind = "call"
	Returned EntryKind = "result"
	Replied  EntryKind = "reply"
)

// An Entry is one thing that fleet itself saw happen in a conversation. A log
// mixes these with whatever the agent prints; entries are kept apart from it.
type Entry struct {
	Kind EntryKind `json:"kind" jsonschema:"prompt, call, result or reply"`
	Time int64     `json:"time" jsonschema:"Unix milliseconds"`
	Text string    `json:"text" jsonschema:"for a call, its input"`

	Tool     string `json:"tool,omitempty"`
	Decision string `json:"decision,omitempty" jsonschema:"allowed, denied or not asked"`
	Why      string `json:"why,omitempty" jsonschema:"why it was denied"`
}

// A Transcriber is a Request's Log that also keeps entries.
type Transcriber interface{ Transcribe(Entry) }

// Transcribe gives an entry to a log that keeps them.
func Transcribe(log io.Writer, e Entry) {
	if t, ok := log.(Transcriber); ok {
		t.Transcribe(e)
	}
}
