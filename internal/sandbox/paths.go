package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const separator = string(filepath.Separator)

// within reports whether path is dir or lies below it. Both are clean and absolute.
func within(dir, path string) bool {
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(dir, separator))
	return ok && dir != "" && (rest == "" || strings.HasPrefix(rest, separator))
}

func withinAny(dirs []string, path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return within(dir, path) })
}

func holdsAny(dir string, paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return within(dir, path) })
}

// physical follows the links in as much of an absolute path as exists.
func physical(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(physical(parent), filepath.Base(path))
	}
	return path
}

func isFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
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
