package permission

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const maxLinks = 40

// resolve follows the links in an absolute path. Unlike filepath.EvalSymlinks it
// accepts parts that do not exist yet, so it finds where a dangling link would
// have a file created.
func resolve(name string) (string, error) {
	resolved, rest := split(name)
	for links := 0; len(rest) > 0; {
		next := filepath.Join(resolved, rest[0])
		rest = rest[1:]
		info, err := os.Lstat(next)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
		if err != nil || info.Mode()&fs.ModeSymlink == 0 {
			resolved = next
			continue
		}
		if links++; links > maxLinks {
			return "", fmt.Errorf("%s: too many links", name)
		}
		target, err := os.Readlink(next)
		if err != nil {
			return "", err
		}
		root, parts := split(target)
		if filepath.IsAbs(target) {
			resolved = root
		}
		rest = append(parts, rest...)
	}
	return resolved, nil
}

func split(name string) (root string, parts []string) {
	volume := filepath.VolumeName(name)
	return volume + string(filepath.Separator), strings.Split(filepath.ToSlash(name[len(volume):]), "/")
}
