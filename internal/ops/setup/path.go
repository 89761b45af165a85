package setup

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

const pathLine = `export PATH="$HOME/.local/bin:$PATH"`

// Link makes ~/.local/bin/fleet lead to a program, and replaces nothing.
func Link(home, program string) (link string, err error) {
	link = filepath.Join(home, ".local", "bin", "fleet")
	if _, err := os.Lstat(link); err != nil {
		return link, errors.Join(os.MkdirAll(filepath.Dir(link), 0o700), os.Symlink(program, link))
	} else if target, _ := filepath.EvalSymlinks(link); target != program {
		return link, fmt.Errorf("%s is there already, and is not this fleet; it is left as it is", link)
	}
	return link, nil
}

// AddToPath puts ~/.local/bin on PATH in the start-up files that there are, or
// else in a new ~/.profile. It returns those that it changed.
func AddToPath(home string) (changed []string, err error) {
	found := false
	for _, name := range []string{".bashrc", ".zshrc", ".profile"} {
		path := filepath.Join(home, name)
		text, err := os.ReadFile(path)
		if found = found || err == nil; bytes.Contains(text, []byte(pathLine)) || err != nil && (found || name != ".profile") {
			continue
		}
		f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if err != nil {
			return changed, err
		}
		_, err = f.WriteString("\n# For fleet\n" + pathLine + "\n")
		if err := errors.Join(err, f.Close()); err != nil {
			return changed, err
		}
		changed = append(changed, path)
	}
	return changed, nil
}
