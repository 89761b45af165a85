//go:build !linux

package workspace

import "os"

// isExact knows of no file system here that moves a stamp at every change.
func isExact(*os.File) bool { return false }
