package replay

import (
	"bytes"
	"errors"
	"io/fs"
	"os"

	"github.com/fleet/fleet/stages"
)

const pageSize = 64 << 10

// A Page is a part of a step's log. It begins at the start of a line, unless that line is longer than a page.
type Page struct {
	Text string `json:"text"`
	From int64  `json:"from" jsonschema:"where it begins in the log, in bytes"`
	To   int64  `json:"to"`
	Size int64  `json:"size" jsonschema:"of the whole log"`
}

// Log returns the page of a step's log that ends at an offset, or for 0 the last.
func (r *Reel) Log(at string, end int64) (Page, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	s, err := r.find(at)
	if err != nil {
		return Page{}, err
	}
	return r.page(s, end)
}

func (r *Reel) page(s *step, end int64) (p Page, err error) {
	file, err := os.Open(stages.LogPath(r.run.Dir(), s.Address))
	if errors.Is(err, fs.ErrNotExist) {
		return p, nil
	} else if err != nil {
		return p, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return p, err
	}
	if p.Size, p.To = info.Size(), end; end == 0 || end > p.Size {
		p.To = p.Size
	}
	p.From = max(0, p.To-pageSize)
	text := make([]byte, p.To-p.From)
	if _, err := file.ReadAt(text, p.From); err != nil {
		return p, err
	}
	if start := bytes.IndexByte(text, '\n') + 1; p.From > 0 && start < len(text) {
		text, p.From = text[start:], p.From+int64(start)
	}
	p.Text = r.hider().text(string(text))
	return p, nil
}
