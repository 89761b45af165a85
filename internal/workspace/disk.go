package workspace

import (
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/fleet/fleet/internal/git"
)

// disk looks at a working tree without following symbolic links.
// It remembers which folders exist, so it serves one look and no more.
type disk struct {
	root    string
	folders map[string]bool
	buffer  []byte
}

func newDisk(root string) *disk {
	return &disk{root: root, folders: map[string]bool{".": true}, buffer: make([]byte, 32<<10)}
}

func (d *disk) abs(name string) string { return filepath.Join(d.root, name) }

// lstat returns nil for a name that is absent or lies beyond a link.
func (d *disk) lstat(name string) (fs.FileInfo, error) {
	parent := path.Dir(name)
	if _, known := d.folders[parent]; !known {
		info, err := d.lstat(parent)
		if err != nil {
			return nil, err
		}
		d.folders[parent] = info != nil && info.IsDir()
	}
	if !d.folders[parent] {
		return nil, nil
	}
	info, err := os.Lstat(d.abs(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return info, err
}

// gitMode returns the mode that git would record, or "" for what it cannot:
// nothing, a folder, a device or a pipe.
func gitMode(info fs.FileInfo) string {
	if info == nil || info.IsDir() {
		return ""
	}
	return modeOf(info.Mode())
}

// reserved reports whether git refuses to record a path with this mode.
func reserved(name, mode string) bool {
	for part := range strings.SplitSeq(name, "/") {
		if reservedName(part, mode) {
			return true
		}
	}
	return false
}

func reservedName(name, mode string) bool {
	return strings.EqualFold(name, ".git") || mode == git.ModeLink && strings.EqualFold(name, ".gitmodules")
}

// recordable reports whether name is a file or link that git can read and record.
func (d *disk) recordable(name string) (bool, error) {
	info, err := d.lstat(name)
	mode := gitMode(info)
	if mode == "" || reserved(name, mode) {
		return false, err
	}
	if mode == git.ModeLink {
		return true, nil
	}
	f, err := os.Open(d.abs(name))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return true, f.Close()
}

// unlock gives the owner back access to a file that was made unreadable.
func (d *disk) unlock(name string, info fs.FileInfo) error {
	if info == nil || !info.Mode().IsRegular() || info.Mode()&0o400 != 0 {
		return nil
	}
	return os.Chmod(d.abs(name), info.Mode()|0o600)
}

// holds reports whether the disk has the entry's mode and bytes. It reads them
// all: sizes and times can be forged.
func (d *disk) holds(e entry) (bool, error) {
	info, err := d.lstat(e.name)
	if gitMode(info) != e.mode {
		return false, err
	}
	hash := newHash(len(e.id) / 2)
	if e.mode == git.ModeLink {
		target, err := os.Readlink(d.abs(e.name))
		if err != nil {
			return false, err
		}
		fmt.Fprintf(hash, "blob %d\x00%s", len(target), filepath.ToSlash(target))
	} else {
		if err := d.unlock(e.name, info); err != nil {
			return false, err
		}
		f, err := os.Open(d.abs(e.name))
		if err != nil {
			return false, err
		}
		defer f.Close()
		fmt.Fprintf(hash, "blob %d\x00", info.Size())
		if _, err := io.CopyBuffer(hash, io.LimitReader(f, info.Size()), d.buffer); err != nil {
			return false, err
		}
	}
	return hex.EncodeToString(hash.Sum(nil)) == e.id, nil
}
