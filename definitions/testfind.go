package definitions

import (
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// TestSuffix ends the name of a test file. ".test.yml" is read too.
const TestSuffix = ".test.yaml"

// IsYAML reports whether a path has the extension that tests have.
func IsYAML(file string) bool {
	return strings.EqualFold(filepath.Ext(file), ".yaml") || strings.EqualFold(filepath.Ext(file), ".yml")
}

// testStem returns a file's name without the suffix of a test, and whether it has one.
func testStem(file string) (string, bool) {
	base := filepath.Base(file)
	if !IsYAML(base) {
		return base, false
	}
	return strings.CutSuffix(strings.TrimSuffix(base, filepath.Ext(base)), ".test")
}

// Tests returns the tests in every tier's folder of workflows, from the lowest tier up.
func (c *Catalog) Tests() (tests []*Test) {
	for _, f := range c.folders(KindWorkflow) {
		tests = append(tests, f.tests()...)
	}
	return tests
}

// TestsIn returns the tests in one folder, absolute or from Options.Dir.
func (c *Catalog) TestsIn(dir string) []*Test { return c.folderAt(dir).tests() }

// TestsUnder is like TestsIn, for a folder and all of those below it.
func (c *Catalog) TestsUnder(dir string) (tests []*Test, err error) {
	root := c.folderAt(dir).tree
	err = fs.WalkDir(root.FS, ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil || !d.IsDir():
			return err
		case d.Name() == ".git" || d.Name() == "node_modules":
			return fs.SkipDir
		}
		tests = append(tests, folder{tree: root, name: name}.tests()...)
		return nil
	})
	return tests, err
}

// LoadTest reads a test by its path. The error wraps fs.ErrNotExist; all other faults are in its Problems.
func (c *Catalog) LoadTest(file string) (*Test, error) {
	if t := c.folderAt(filepath.Dir(file)).asHome().test(filepath.Base(file)); t != nil {
		return t, nil
	}
	return nil, fmt.Errorf("%s: %w", file, fs.ErrNotExist)
}

func (c *Catalog) folderAt(dir string) folder {
	return folder{tree: tree{c.withUnsaved(c.diskAt(absolute(c.options.Dir, dir))), Direct, dir}, name: "."}
}

func (f folder) tests() (tests []*Test) {
	children, err := fs.ReadDir(f.FS, f.name)
	if err != nil && !isAbsent(err) {
		e := f.unreadEntry(KindTest, f.name, err)
		return []*Test{parseTest(e.file, e.problems)}
	}
	children = slices.DeleteFunc(children, func(child fs.DirEntry) bool {
		_, ok := testStem(child.Name())
		return !ok || strings.HasPrefix(child.Name(), ".")
	})
	home := f.asHome()
	tests = inParallel(children, func(child fs.DirEntry) *Test { return home.test(child.Name()) })
	return slices.DeleteFunc(tests, func(t *Test) bool { return t == nil })
}

// A testHome is a folder of tests, which share one reading of the workflows in it.
type testHome struct {
	folder
	claimants func() map[string][]*entry // by each name that they may have, or by "" if that could be any
}

func (f folder) asHome() testHome {
	return testHome{f, sync.OnceValue(func() map[string][]*entry {
		claimants := map[string][]*entry{}
		for _, e := range f.entries(KindWorkflow, f.name) {
			if e.words == nil {
				claimants[""] = append(claimants[""], e)
			}
			for _, word := range e.words {
				claimants[word] = append(claimants[word], e)
			}
		}
		return claimants
	})}
}

func (f testHome) test(base string) *Test {
	file, problems := f.read(KindTest, path.Join(f.name, base))
	if file == nil {
		return nil
	}
	t := parseTest(file, problems)
	t.home = f
	return t
}

// WorkflowOf returns the workflow beside a test that was read from a file, or
// else the one that wins its name. Errors are as for Workflow.
func (c *Catalog) WorkflowOf(t *Test) (*Workflow, error) {
	e := t.neighbour()
	if e == nil {
		return c.Workflow(t.Workflow.Value)
	}
	if e.seal(); e.file.Tier == Project {
		e.setTrusted(c.trusts(e))
	}
	w, _ := e.definition.(*Workflow)
	return w, e.problems.Err()
}

// neighbour tries the likeliest files before it reads the whole folder.
func (t *Test) neighbour() *entry {
	name := t.Workflow.Value
	if t.home.FS == nil {
		return nil
	}
	for _, stem := range []string{t.File.Name, name} {
		e := t.home.load(KindWorkflow, path.Join(t.home.name, stem+KindWorkflow.suffix()))
		if e != nil && (stem == name || e.file.Name == name) {
			return e
		}
	}
	for _, e := range slices.Concat(t.home.claimants()[name], t.home.claimants()[""]) {
		if e.parse().file.Name == name {
			return e
		}
	}
	return nil
}
