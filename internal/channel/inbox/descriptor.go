package inbox

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
)

const maxSize = 1 << 20

// A descriptor is what a file in the inbox asks for.
type descriptor struct {
	Version int    `json:"version"`
	Kind    string `json:"kind"`
	Prompt  string `json:"prompt"`
	Agent   string `json:"agent_type"`
	Name    string `json:"name"`
}

var errUnfinished = errors.New("its JSON is cut short")

func read(path string) (d descriptor, err error) {
	text, err := contentOf(path)
	if err != nil {
		return d, err
	}
	if len(text) < len(bom) && strings.HasPrefix(bom, string(text)) {
		return d, errUnfinished
	}
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(text, []byte(bom))))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&d); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return d, errUnfinished
	} else if err != nil {
		return d, fmt.Errorf("it is not a descriptor: %w", err)
	} else if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return d, errors.New("there is more after its JSON object")
	}
	return d, d.check()
}

const bom = "\ufeff"

// contentOf follows no link, and waits for no pipe.
func contentOf(path string) ([]byte, error) {
	errIrregular := errors.New("it is not a regular file")
	named, err := os.Lstat(path)
	if err != nil {
		return nil, err
	} else if !named.Mode().IsRegular() {
		return nil, errIrregular
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if opened, err := file.Stat(); err != nil || !os.SameFile(named, opened) {
		return nil, errIrregular
	}
	text, err := io.ReadAll(io.LimitReader(file, maxSize+1))
	if len(text) > maxSize {
		return nil, errors.New("it is larger than 1 MiB")
	}
	return text, err
}

func (d descriptor) check() error {
	switch {
	case d.Version != 1:
		return errors.New(`"version" must be 1`)
	case d.Kind != "prompt" && d.Kind != "spawn_worker":
		return errors.New(`"kind" must be "prompt" or "spawn_worker"`)
	case strings.TrimSpace(d.Prompt) == "":
		return errors.New(`"prompt" is empty`)
	case d.Kind == "prompt" && d.Agent+d.Name != "":
		return errors.New(`"agent_type" and "name" are only for the kind "spawn_worker"`)
	}
	return nil
}
