// Package files answers small questions about paths, and lays files onto a working tree.
package files

import (
	"os"
	"path/filepath"
	"strings"
)

// Within reports whether path is dir or lies below it. Both are clean and absolute.
func Within(dir, path string) bool {
	const separator = string(filepath.Separator)
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(dir, separator))
	return ok && dir != "" && (rest == "" || strings.HasPrefix(rest, separator))
}

// Exists reports whether anything has a path, if only a link that leads nowhere.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Physical follows the links in as much of an absolute path as exists.
func Physical(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Physical(parent), filepath.Base(path))
	}
	return path
}
