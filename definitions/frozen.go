package definitions

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
)

// Frozen returns a catalog of exactly these files, which gives the same
// definitions again and reads no disk. Load finds any of them by its Path. A
// Direct file also answers to its name, if no other file has it.
func Frozen(files []*File) *Catalog {
	c := &Catalog{project: func() project { return project{} }}
	entries := thaw(files)
	c.stock(func(kind Kind) []*entry {
		ofKind := slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return e.file.Kind != kind })
		named := map[string]bool{}
		for _, e := range ofKind {
			named[e.file.Name] = named[e.file.Name] || e.file.Tier != Direct
		}
		return slices.DeleteFunc(ofKind, func(e *entry) bool { return e.file.Tier == Direct && named[e.file.Name] })
	})
	// Shelves finish their entries, so that from here on nothing changes.
	for _, stack := range c.stacks {
		stack().all()
	}
	c.byPath = func(path string) (*entry, error) {
		if i := slices.IndexFunc(entries, func(e *entry) bool { return e.file.Path == filepath.Clean(path) }); i >= 0 {
			return entries[i], nil
		}
		return nil, fmt.Errorf("%s is not among the run's files: %w", path, fs.ErrNotExist)
	}
	return c
}

// ParseWorkflow reads a workflow that has no file. It is trusted, in the tier Direct.
func ParseWorkflow(name, text string) (*Workflow, error) {
	e := thaw([]*File{{Kind: KindWorkflow, Name: name, Tier: Direct, Path: name + KindWorkflow.suffix(), Text: text, Trusted: true}})[0]
	w, _ := e.definition.(*Workflow)
	return w, e.problems.Err()
}

// thaw parses copies of the files, each once: Direct ones first, then from the lowest tier up.
func thaw(files []*File) (entries []*entry) {
	type place struct {
		tier Tier
		path string
	}
	copies := map[place]*File{}
	var sources []*File
	for _, f := range files {
		if at := (place{f.Tier, f.Path}); copies[at] == nil {
			copies[at] = &File{Kind: f.Kind, Name: f.Name, Tier: f.Tier, Path: f.Path, Text: f.Text, Trusted: f.Trusted, index: newIndex(f.Text)}
			sources = append(sources, copies[at])
		}
	}
	for rank, tier := range []Tier{Direct, Bundled, User, TeamMain, TeamMember, Project} {
		for _, f := range sources {
			if f.Tier == tier && f.Kind != KindPrompt {
				e := &entry{file: f, rank: rank, prompts: func(folder, name string) (*File, Problems) {
					return copies[place{tier, filepath.Join(filepath.Dir(f.Path), folder, name)}], nil
				}}
				e.parse().seal()
				entries = append(entries, e)
			}
		}
	}
	return entries
}
