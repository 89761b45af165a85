package tasklog

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// room is the spaces after a new line, which its end time and its count of steers take up later.
const room = 24

// Put appends an entry, or brings its line up to date where it stands. No other byte of
// the file changes, so that other programs may follow it and append to it. Callers take turns.
func Put(path string, e Entry) error {
	if e.Dispatched = e.Dispatched.Truncate(time.Second); e.Completed != nil { // jq reads no fractions
		e.Completed = new(e.Completed.Truncate(time.Second))
	}
	line, err := json.Marshal(e)
	if err != nil {
		return err
	}
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	if err != nil {
		return err
	}
	if at := bytes.LastIndex(text, fmt.Appendf(nil, `{"task_id":%q,`, e.ID)); at >= 0 {
		if width := bytes.IndexAny(text[at:], "\r\n"); width >= len(line) {
			return overwrite(path, at, pad(line, width))
		}
	}
	line = append(pad(line, len(line)+room), '\n')
	if len(text) > 0 && text[len(text)-1] != '\n' { // a torn line must not spoil this one
		line = append([]byte("\n"), line...)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(line)
	return errors.Join(err, file.Close())
}

func pad(line []byte, width int) []byte {
	return append(line, bytes.Repeat([]byte(" "), width-len(line))...)
}

func overwrite(path string, at int, line []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteAt(line, int64(at))
	return errors.Join(err, file.Close())
}
