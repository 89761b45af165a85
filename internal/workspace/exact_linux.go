package workspace

import (
	"os"

	"golang.org/x/sys/unix"
)

// isExact reports whether a folder's file system is known to move a stamp at every change.
// Not all do: tmpfs lets a write through a memory map pass, and a network's caches hide others.
func isExact(folder *os.File) bool {
	var st unix.Statfs_t
	if folder == nil || unix.Fstatfs(int(folder.Fd()), &st) != nil {
		return false
	}
	switch uint32(st.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC:
		return true
	}
	return false
}
