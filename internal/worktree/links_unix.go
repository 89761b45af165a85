//go:build unix

package worktree

import (
	"io/fs"
	"syscall"
)

// hasOtherNames reports whether a write to a file would change another too.
func hasOtherNames(info fs.FileInfo) bool { return info.Sys().(*syscall.Stat_t).Nlink > 1 }
