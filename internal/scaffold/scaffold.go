// Package scaffold writes small working definitions to start from.
package scaffold

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/fleet/fleet/definitions"
)

//go:embed templates
var templates embed.FS

// A File is a file to write, with its path from the root of a tier.
type File struct{ Path, Text string }

// Files returns the file of a new definition and then, for a workflow, its test.
func Files(kind definitions.Kind, name string) ([]File, error) {
	odd := func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) && c != '-' && c != '_' }
	if name == "" || name[0] == '-' || strings.ContainsFunc(name, odd) {
		return nil, fmt.Errorf("%q cannot name a new %s; use letters, digits, - and _", name, kind)
	}
	stem := filepath.Join(kind.Folder(), name)
	text, err := templates.ReadFile("templates/" + string(kind) + ".md")
	files := []File{{stem + "." + string(kind) + ".md", string(text)}}
	if err == nil && kind == definitions.KindWorkflow {
		text, err = templates.ReadFile("templates/test.yaml")
		files = append(files, File{stem + definitions.TestSuffix, string(text)})
	}
	return files, err
}

// A Place is the root of a tier, as a Folder within Dir. No link is followed out of Dir.
type Place struct {
	Dir, Folder string
	Private     bool // only its owner may read what is made there
}

// Write makes all of the files or none, and returns their paths. If one exists, the error wraps fs.ErrExist.
func (p Place) Write(files []File) (paths []string, err error) {
	mode := fs.FileMode(0o755)
	if p.Private {
		mode = 0o700
	}
	if err := os.MkdirAll(p.Dir, mode); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(p.Dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	for _, f := range files {
		name := filepath.Join(p.Folder, f.Path)
		if err := create(root, name, f.Text, mode); err != nil {
			for _, made := range paths {
				err = errors.Join(err, os.Remove(made))
			}
			return nil, err
		}
		paths = append(paths, filepath.Join(p.Dir, name))
	}
	return paths, nil
}

func create(root *os.Root, name, text string, folderMode fs.FileMode) error {
	if err := root.MkdirAll(filepath.Dir(name), folderMode); err != nil {
		return err
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, folderMode&^0o111)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s: %w", filepath.Join(root.Name(), name), fs.ErrExist)
	} else if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
