package workspace

import (
	"bytes"
	"encoding/gob"
	"os"

	"github.com/fleet/fleet/internal/durable"
)

// save keeps a record in the store. It uses gob because file names need not be UTF-8.
func (s *store) save(name string, record any) error {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(record); err != nil {
		return err
	}
	return s.write(name, data.Bytes())
}

func (s *store) load(name string, record any) error {
	data, err := os.ReadFile(s.file(name))
	if err != nil {
		return err
	}
	return gob.NewDecoder(bytes.NewReader(data)).Decode(record)
}

// write replaces a file of the store, whole or not at all, and durably.
func (s *store) write(name string, data []byte) error {
	return durable.WriteFile(s.file(name), data)
}
