package workspace

import (
	"bytes"
	"encoding/gob"
	"errors"
	"io"
	"os"
	"path/filepath"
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
	draft := filepath.Join(s.scratch, "draft")
	if err := createFile(draft, 0o600, bytes.NewReader(data)); err != nil {
		return err
	}
	if err := os.Rename(draft, s.file(name)); err != nil {
		return err
	}
	if folder, err := os.Open(filepath.Dir(s.file(name))); err == nil {
		_ = folder.Sync() // not every system can sync a folder
		_ = folder.Close()
	}
	return nil
}

// createFile writes and syncs a file that must not exist yet, even as a link.
func createFile(file string, perm os.FileMode, content io.Reader) error {
	f, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	_, err = io.Copy(f, content)
	return errors.Join(err, f.Sync(), f.Close())
}
