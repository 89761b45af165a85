package definitions

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/fleet/fleet/internal/files"
)

// KindOf tells a file's kind by its absolute path, or returns "" if it is none of fleet's.
func KindOf(path string) Kind {
	if _, isTest := testStem(path); isTest {
		return KindTest
	}
	return kindOf(path)
}

// Offset returns the place as a byte offset of its file's Text.
func (p Pos) Offset() int { return p.offset() }

// An overlay is a disk as it would be if an editor saved its files.
type overlay struct {
	disk
	texts map[string]string
}

func (c *Catalog) withUnsaved(folder fs.FS) fs.FS {
	if d, ok := folder.(disk); ok && len(c.options.Unsaved) > 0 {
		return overlay{d, c.options.Unsaved}
	}
	return folder
}

func (o overlay) path(name string) string { return files.Physical(absolute(o.dir, name)) }

func (o overlay) Open(name string) (fs.File, error) {
	file, err := o.disk.Open(name)
	text, unsaved := o.texts[o.path(name)]
	if !unsaved || err != nil && !isAbsent(err) {
		return file, err
	} else if err == nil {
		file.Close()
	}
	return fstest.MapFS{"text": {Data: []byte(text)}}.Open("text")
}

// ReadDir adds the files that have never been saved.
func (o overlay) ReadDir(name string) ([]fs.DirEntry, error) {
	children, err := fs.ReadDir(o.disk, name)
	if err != nil && !isAbsent(err) {
		return nil, err
	}
	dir, fresh := o.path(name)+string(filepath.Separator), fstest.MapFS{}
	for path := range o.texts {
		if below, ok := strings.CutPrefix(path, dir); ok {
			fresh[filepath.ToSlash(below)] = &fstest.MapFile{}
		}
	}
	added, err := fresh.ReadDir(".")
	children = append(children, added...)
	slices.SortStableFunc(children, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return slices.CompactFunc(children, func(a, b fs.DirEntry) bool { return a.Name() == b.Name() }), err
}
