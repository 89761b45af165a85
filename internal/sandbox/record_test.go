package sandbox

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/fleet/fleet/internal/files"
)

// disturb makes some files, folders and links under root, removing what is in their way.
func disturb(t *rapid.T, root, linkTarget string) {
	names := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b"}), 1, 4)
	for _, parts := range rapid.SliceOfN(names, 0, 6).Draw(t, "paths") {
		path := root
		for _, part := range parts[:len(parts)-1] {
			if path = filepath.Join(path, part); !isFolder(path) {
				must(t, os.RemoveAll(path), os.Mkdir(path, 0o700))
			}
		}
		path = filepath.Join(path, parts[len(parts)-1])
		must(t, os.RemoveAll(path))
		switch kind := rapid.SampledFrom([]string{"gone", "one", "two", "program", "link"}).Draw(t, "kind"); kind {
		case "gone":
		case "link":
			must(t, os.Symlink(linkTarget, path))
		case "program":
			must(t, os.WriteFile(path, []byte("one"), 0o700))
		default:
			must(t, os.WriteFile(path, []byte(kind), 0o600))
		}
	}
}

func must(t rapid.TB, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

func contents(t rapid.TB, root string) record {
	s := survey{found: record{}, skip: never}
	must(t, s.walk(root))
	return s.found
}

func never(string) bool { return false }

// Whatever is done to a place or the folder above it, it comes back, nothing is lost, and no link is followed.
func TestPutBack(t *testing.T) {
	base := files.Physical(t.TempDir())
	rapid.Check(t, func(t *rapid.T) {
		dir, err := os.MkdirTemp(base, "")
		root, outside, saved := filepath.Join(dir, "root"), filepath.Join(dir, "outside"), filepath.Join(dir, "saved")
		must(t, err, os.Mkdir(root, 0o700), os.MkdirAll(filepath.Join(outside, "b"), 0o700), os.WriteFile(filepath.Join(outside, "b", "a"), nil, 0o600))
		disturb(t, root, outside)
		before, places, err := take([]string{filepath.Join(root, "a", "b")}, never, never)
		must(t, err)
		disturb(t, root, outside)
		left, untouched := contents(t, root), contents(t, outside)

		now, changed, err := before.changes(places, never)
		must(t, err)
		for _, path := range changed {
			if it, is := now[path]; is {
				must(t, save(path, it, saved))
			}
		}
		must(t, before.putBack(now, changed))

		if after, _, err := take(places, never, never); err != nil || !maps.EqualFunc(before, after, item.equal) {
			t.Fatalf("before: %v\nafter: %v (%v)", before, after, err)
		}
		if !maps.EqualFunc(untouched, contents(t, outside), item.equal) {
			t.Fatal("a link was followed")
		}
		remaining := contents(t, root)
		for path, it := range left {
			if kept, _ := os.ReadFile(filepath.Join(saved, path)); !it.equal(remaining[path]) && string(kept) != string(it.Data) {
				t.Fatalf("%s was lost", path)
			}
		}
	})
}

func TestCarve(t *testing.T) {
	root := t.TempDir()
	for _, dir := range under(root, "a/hole/in a/hole2 b") {
		must(t, os.MkdirAll(dir, fs.ModePerm))
	}
	must(t, os.Symlink("hole", filepath.Join(root, "a", "link")))
	if got, want := carve(root, under(root, "a/hole")), under(root, "a/hole2 b"); strings.Join(got, " ") != strings.Join(want, " ") {
		t.Errorf("got %v, want %v", got, want)
	}
}
