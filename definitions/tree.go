package definitions

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"unicode/utf8"

	"github.com/fleet/fleet/internal/files"
)

const maxFileSize = 8 << 20

var (
	errTooLarge   = errors.New("it is larger than the limit of 8 MiB")
	errNotRegular = errors.New("it is not a regular file")
	errDangling   = errors.New("it is a symbolic link that leads nowhere")
)

// A tree is a folder of one tier that definitions are read from.
type tree struct {
	fs.FS
	tier  Tier
	shown string // the folder's path as the user sees it
}

// file names a file of the tree without reading it.
func (t tree) file(kind Kind, name string) *File {
	f := &File{Kind: kind, Tier: t.tier, Path: filepath.Join(t.shown, name), Trusted: t.tier != Project}
	f.Name = f.stem()
	return f
}

// read returns a file, or nil if it does not exist. If the file cannot be
// read it has no text, and the problems say why.
func (t tree) read(kind Kind, name string) (*File, Problems) {
	text, err := t.text(name)
	if isAbsent(err) {
		return nil, nil
	}
	f := t.file(kind, name)
	if err != nil {
		return f, unreadable(f, err)
	}
	f.Text = strings.TrimPrefix(text, "\uFEFF")
	f.Text = strings.ReplaceAll(strings.ReplaceAll(f.Text, "\r\n", "\n"), "\r", "\n")
	f.index = newIndex(f.Text)
	if !utf8.ValidString(f.Text) {
		return f, Problems{{Pos: f.pos(strings.IndexRune(f.Text, utf8.RuneError)), Message: "this is not UTF-8; save the file as UTF-8"}}
	}
	return f, nil
}

func (t tree) text(name string) (string, error) {
	file, err := t.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", errNotRegular
	case info.Size() > maxFileSize:
		return "", errTooLarge
	}
	text := make([]byte, info.Size())
	_, err = io.ReadFull(file, text)
	return string(text), err
}

// load reads and parses a definition. It returns nil if the file does not exist.
func (t tree) load(kind Kind, name string) *entry { return t.unparsed(kind, name).parse() }

func (t tree) unparsed(kind Kind, name string) *entry {
	f, problems := t.read(kind, name)
	switch {
	case f == nil:
		return nil
	case problems != nil:
		return &entry{file: f, problems: problems, unread: true}
	}
	return &entry{file: f, prompts: t.promptsIn(path.Dir(name))}
}

// promptsIn finds prompt files. Most workflows have no folder for them, which one look settles.
func (t tree) promptsIn(dir string) promptFinder {
	absent := map[string]bool{}
	return func(folder, name string) (*File, Problems) {
		if _, seen := absent[folder]; !seen {
			_, err := fs.Stat(t.FS, path.Join(dir, folder))
			absent[folder] = isAbsent(err)
		}
		if absent[folder] {
			return nil, nil
		}
		return t.read(KindPrompt, path.Join(dir, folder, name))
	}
}

func (t tree) unreadEntry(kind Kind, name string, err error) *entry {
	f := t.file(kind, name)
	return &entry{file: f, problems: unreadable(f, err), unread: true}
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ENAMETOOLONG)
}

func unreadable(f *File, err error) Problems {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return Problems{{Pos: Pos{f, 1, 1}, Message: "cannot read this: " + err.Error()}}
}

// A disk is a folder on disk. If boundary is set, links may not lead out of it.
type disk struct {
	dir, boundary string
	folders       *sync.Map // from a folder's path to the same without links
}

func boundedDisk(dir, boundary string) disk { return disk{dir, boundary, new(sync.Map)} }

func (d disk) Open(name string) (fs.File, error) {
	target := filepath.Join(d.dir, name)
	if d.boundary != "" {
		var err error
		if target, err = d.resolve(target); err != nil {
			return nil, err
		}
		if !files.Within(d.boundary, target) {
			return nil, errors.New("a symbolic link leads out of " + d.boundary)
		}
	}
	// Without O_NONBLOCK, opening a named pipe would wait for a writer.
	return os.OpenFile(target, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

// resolve is filepath.EvalSymlinks, but follows each folder's path only once.
func (d disk) resolve(path string) (string, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return "", err
	} else if !info.Mode().IsRegular() {
		return filepath.EvalSymlinks(path)
	}
	folder, known := d.folders.Load(filepath.Dir(path))
	if !known {
		if folder, err = filepath.EvalSymlinks(filepath.Dir(path)); err != nil {
			return "", err
		}
		d.folders.Store(filepath.Dir(path), folder)
	}
	return filepath.Join(folder.(string), filepath.Base(path)), nil
}
