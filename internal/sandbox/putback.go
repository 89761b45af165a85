package sandbox

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// save copies a file to its own absolute path under dir. Of a link it keeps the target, as text.
func save(path string, it item, dir string) error {
	var content io.Reader = bytes.NewReader(it.Data)
	if it.Mode&^fs.ModeIrregular&fs.ModeType == 0 {
		if it.Mode&0o400 == 0 {
			_ = os.Chmod(path, 0o600)
		}
		f, err := os.Open(path)
		if err != nil {
			return err
		}
		defer f.Close()
		content = f
	}
	path = filepath.Join(dir, path[len(filepath.VolumeName(path)):])
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return create(path, 0o600, content)
}

// putBack makes the changed paths as they are in r. It can be killed and run again.
func (r record) putBack(now record, changed []string) (err error) {
	for _, path := range changed {
		if _, is := now[path]; is {
			if dir, _ := os.Lstat(filepath.Dir(path)); dir != nil && dir.Mode()&0o200 == 0 {
				_ = os.Chmod(filepath.Dir(path), dir.Mode()|0o700)
			}
			err = errors.Join(err, os.Remove(path))
		}
	}
	if err != nil { // a link may still be in the way
		return err
	}
	for _, path := range changed {
		if it, was := r[path]; was {
			err = errors.Join(err, it.write(path))
		}
	}
	return err
}

func (a item) write(path string) error {
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), removeAll(path)); err != nil { // only empty folders are left there
		return err
	}
	if a.Mode&fs.ModeSymlink != 0 {
		return os.Symlink(string(a.Data), path)
	}
	return create(path, a.Mode, bytes.NewReader(a.Data))
}

func create(path string, mode fs.FileMode, content io.Reader) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(f, content)
	return errors.Join(err, f.Chmod(mode), f.Sync(), f.Close())
}
