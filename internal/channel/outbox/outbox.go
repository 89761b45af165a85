// Package outbox is the channel that appends a session's events to a file, as lines of JSON.
package outbox

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/fleet/fleet/internal/channel"
	"github.com/fleet/fleet/internal/coordinator"
)

const (
	maxFile = 8 << 20
	maxText = 32 << 10
)

// An Outbox writes to a file that every fleet of its home shares.
type Outbox struct {
	path, session string
	trouble       *channel.Trouble
}

type line struct {
	Version int    `json:"version"`
	Session string `json:"session"`
	coordinator.Event
	Truncated bool `json:"truncated,omitempty"`
}

// New returns the outbox of a home, which marks its lines with a session's id.
func New(home, session string, note func(string)) *Outbox {
	return &Outbox{filepath.Join(home, "outbox", "events.jsonl"), session, &channel.Trouble{Of: "outbox", Note: note}}
}

// Listen takes nothing.
func (*Outbox) Listen(context.Context, channel.Session) {}

// Close has nothing to release: the file is open only for each line.
func (*Outbox) Close() error { return nil }

// Tell appends any event but a Delta, which its Reply repeats.
func (o *Outbox) Tell(e coordinator.Event) {
	if e.Kind == coordinator.Delta {
		return
	}
	l := line{Version: 1, Session: o.session, Event: e}
	l.cut(&l.Text)
	if e.Worker != nil {
		l.Worker = new(*e.Worker)
		l.cut(&l.Worker.Task)
		l.cut(&l.Worker.Result)
	}
	if e.Question != nil {
		l.Question = new(*e.Question)
		l.cut(&l.Question.Text)
	}
	data, err := json.Marshal(l)
	if err == nil {
		err = o.append(append(data, '\n'))
	}
	o.trouble.Report(err)
}

func (l *line) cut(text *string) {
	if len(*text) > maxText {
		*text, l.Truncated = strings.ToValidUTF8((*text)[:maxText], ""), true
	}
}

func (o *Outbox) append(data []byte) error {
	if err := os.MkdirAll(filepath.Dir(o.path), 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(filepath.Dir(o.path), ".lock"))
	defer lock.Close()
	if err := lock.Lock(); err != nil {
		return err
	}
	if info, err := os.Stat(o.path); err == nil && info.Size()+int64(len(data)) > maxFile {
		if err := os.Rename(o.path, o.path+".1"); err != nil {
			return err
		}
	}
	file, err := os.OpenFile(o.path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	if isTorn(file) {
		data = append([]byte{'\n'}, data...)
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

// isTorn reports whether a full disk or a crash has left half a line.
func isTorn(file *os.File) bool {
	info, err := file.Stat()
	last := make([]byte, 1)
	if err == nil {
		_, err = file.ReadAt(last, info.Size()-1)
	}
	return err == nil && last[0] != '\n'
}
