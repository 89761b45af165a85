package outbox

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/fleet/fleet/internal/coordinator"
)

func TestFleetsShareABoundedFile(t *testing.T) {
	const each = 150
	home, note := t.TempDir(), func(text string) { t.Error(text) }
	var fleets sync.WaitGroup
	for _, session := range []string{"a", "b"} {
		fleets.Go(func() {
			for range each {
				New(home, session, note).Tell(coordinator.Event{Kind: coordinator.Reply, Text: "x" + strings.Repeat("é", maxText)})
			}
		})
	}
	fleets.Wait()
	lines, path := 0, New(home, "", note).path
	for _, file := range []string{path + ".1", path} {
		data, err := os.ReadFile(file)
		if err != nil || len(data) > maxFile {
			t.Fatalf("%s has %d bytes (%v)", file, len(data), err)
		}
		for text := range bytes.Lines(data) {
			var l line
			if err := json.Unmarshal(text, &l); err != nil || !l.Truncated || len(l.Text) != maxText-1 {
				t.Fatalf("a line has a text of %d bytes (%v)", len(l.Text), err)
			}
			lines++
		}
	}
	if lines != 2*each {
		t.Errorf("%d lines, want %d", lines, 2*each)
	}
}
