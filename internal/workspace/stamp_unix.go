//go:build unix

package workspace

import (
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// openFolder follows no link, and does not wait if a pipe has taken the folder's place.
func openFolder(path string) (*os.File, error) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return os.NewFile(uintptr(fd), path), nil
}

// stampOf stamps a name in the folder at dir. If that is open, the kernel need not find it again.
func stampOf(open *os.File, dir, name string) (stamp, error) {
	at, path := unix.AT_FDCWD, name
	if open != nil {
		at = int(open.Fd())
	} else {
		path = filepath.Join(dir, name)
	}
	var st unix.Stat_t
	if err := unix.Fstatat(at, path, &st, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return stamp{}, &fs.PathError{Op: "lstat", Path: filepath.Join(dir, name), Err: err}
	}
	mode := fs.FileMode(st.Mode).Perm()
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFREG:
	case unix.S_IFDIR:
		mode = fs.ModeDir
	case unix.S_IFLNK:
		mode = fs.ModeSymlink
	default:
		mode = fs.ModeIrregular
	}
	return stamp{modeOf(mode), st.Ctim.Nano(), st.Mtim.Nano(), uint32(st.Ino), uint32(st.Size)}, nil
}
