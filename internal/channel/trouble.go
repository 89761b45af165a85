package channel

import "sync"

// A Trouble tells the person at this computer of a fault once, however often it recurs.
type Trouble struct {
	Of   string // the channel's name
	Note func(text string)

	mu   sync.Mutex
	last string
}

// Report takes the outcome of one more try; nil says that the trouble is over.
func (t *Trouble) Report(err error) {
	text := ""
	if err != nil {
		text = err.Error()
	}
	t.mu.Lock()
	isNew := text != "" && text != t.last
	t.last = text
	t.mu.Unlock()
	if isNew {
		t.Note(t.Of + ": " + text)
	}
}
