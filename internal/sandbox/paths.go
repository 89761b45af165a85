package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleet/fleet/internal/files"
)

const separator = string(filepath.Separator)

func withinAny(dirs []string, path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return files.Within(dir, path) })
}

func holdsAny(dir string, paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return files.Within(dir, path) })
}

func isFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

// under joins each of the space-separated names to dir.
func under(dir, names string) (paths []string) {
	for name := range strings.FieldsSeq(names) {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}

// carve returns the largest trees in path that hold none of the holes. Nothing
// new can then be made directly in a folder above a hole.
func carve(path string, holes []string) (trees []string) {
	if withinAny(holes, path) {
		return nil
	}
	if !holdsAny(path, holes) {
		return []string{path}
	}
	children, _ := os.ReadDir(path) // what cannot be listed is not granted
	for _, child := range children {
		if child.Type()&fs.ModeSymlink == 0 {
			trees = append(trees, carve(filepath.Join(path, child.Name()), holes)...)
		}
	}
	return trees
}

// hideArgument parts the launcher's writable paths from its hidden ones.
const hideArgument = "--hide"

// removeAll is os.RemoveAll for trees with read-only folders, such as Go's module cache.
func removeAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, e fs.DirEntry, err error) error {
		if err == nil && e.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}
