package worktree

import "io/fs"

// hasOtherNames must assume so, as a listing here does not count a file's links.
func hasOtherNames(fs.FileInfo) bool { return true }
