package sandbox

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleet/fleet/internal/files"
)

// A record holds every file and link in some places, and any that stands where
// a folder above them should, by its absolute path. It follows no link.
type record map[string]item

type item struct {
	Mode fs.FileMode
	Data []byte // a file's content, or a link's target
}

// A survey reads places into a record.
type survey struct {
	found record
	skip  func(folder string) bool
	// before, if not nil, is what is being compared with: other files need not be read.
	before record
}

func (s survey) place(path string) error {
	if parent := filepath.Dir(path); parent != path && files.Physical(parent) == parent && isFolder(parent) {
		return s.walk(path)
	}
	for ; !files.Exists(path) || files.Physical(filepath.Dir(path)) != filepath.Dir(path); path = filepath.Dir(path) {
		if path == filepath.Dir(path) {
			return nil
		}
	}
	if isFolder(path) {
		return s.unlock(path)
	}
	return s.walk(path)
}

func (s survey) walk(root string) error {
	if err := s.unlock(filepath.Dir(root)); err != nil {
		return err
	}
	return filepath.WalkDir(root, func(path string, e fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case e.IsDir() && s.skip(path):
			return fs.SkipDir
		case e.IsDir():
			err = s.unlock(path)
		case !strings.HasSuffix(path, ".sample") || filepath.Base(root) != "hooks": // git never runs those
			err = s.read(path)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
}

// unlock gives the owner back a folder that a step closed to hide a change.
func (s survey) unlock(dir string) error {
	if info, err := os.Lstat(dir); s.before != nil && err == nil && info.Mode()&0o500 != 0o500 {
		return os.Chmod(dir, info.Mode()|0o700)
	}
	return nil
}

func (s survey) read(path string) error {
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	it := item{Mode: info.Mode()}
	switch old := s.before[path]; {
	case it.Mode&fs.ModeSymlink != 0:
		var target string
		target, err = os.Readlink(path)
		it.Data = []byte(target)
	case !it.Mode.IsRegular():
	case s.before == nil || old.Mode == it.Mode && int64(len(old.Data)) == info.Size():
		it.Data, err = os.ReadFile(path)
	default:
		it.Mode |= fs.ModeIrregular // differs, whatever it holds
	}
	if err == nil {
		s.found[path] = it
	}
	return err
}

func (a item) equal(b item) bool { return a.Mode == b.Mode && bytes.Equal(a.Data, b.Data) }

// take records places, and with them wherever their links lead, if that counts.
// It returns all the places that it took.
func take(places []string, skip, counts func(path string) bool) (record, []string, error) {
	taken := record{}
	places = slices.Clone(places)
	for i := 0; i < len(places); i++ {
		s := survey{found: record{}, skip: skip}
		if err := s.place(places[i]); err != nil {
			return nil, nil, err
		}
		for path, it := range s.found {
			if taken[path] = it; it.Mode&fs.ModeSymlink == 0 {
				continue
			}
			if files.Within(path, places[i]) {
				path = places[i]
			}
			if target := files.Physical(path); counts(target) && !slices.Contains(places, target) {
				places = append(places, target)
			}
		}
	}
	return taken, places, nil
}

// changes returns what the places hold now, and the sorted paths at which that differs from r.
func (r record) changes(places []string, skip func(folder string) bool) (now record, changed []string, err error) {
	s := survey{found: record{}, skip: skip, before: r}
	for _, place := range places {
		err = errors.Join(err, s.place(place))
	}
	for path := range r {
		if _, found := s.found[path]; !found {
			err = errors.Join(err, s.place(path)) // a folder may have taken its place
		}
	}
	both := record{}
	maps.Copy(both, r)
	maps.Copy(both, s.found)
	for _, path := range slices.Sorted(maps.Keys(both)) {
		old, was := r[path]
		if it, is := s.found[path]; was != is || !old.equal(it) {
			changed = append(changed, path)
		}
	}
	return s.found, changed, err
}
