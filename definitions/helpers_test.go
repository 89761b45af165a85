package definitions

import (
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"testing/fstest"
)

func bundle(files map[string]string) fs.FS {
	fsys := fstest.MapFS{}
	for name, text := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return fsys
}

// parseText reads text as the file of the given name.
func parseText(name, text string) *entry {
	e := tree{bundle(map[string]string{name: text}), Direct, "."}.load(kindBySuffix(filepath.Base(name), KindRole), name)
	e.seal()
	return e
}

func mustParse[D Definition](t *testing.T, name, text string) D {
	t.Helper()
	e := parseText(name, text)
	if len(e.problems) > 0 {
		t.Fatal(e.problems)
	}
	return e.definition.(D)
}

func write(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		check(t, os.MkdirAll(filepath.Dir(path), 0o700))
		check(t, os.WriteFile(path, []byte(text), 0o600))
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %#v\nwant %#v", what, got, want)
	}
}

func message(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}
