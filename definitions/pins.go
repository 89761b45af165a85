package definitions

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/fleet/fleet/internal/durable"
)

// A pinFile records what the user has allowed in one project.
type pinFile struct {
	Project string         `json:"project"`
	Files   map[string]pin `json:"files"` // by pinName
}

// A pin is a file as it was allowed, with its prompt files.
type pin struct {
	Kind  Kind              `json:"kind"`
	Name  string            `json:"name"`
	Texts map[string]string `json:"texts"` // by pinName
}

func (c *Catalog) pinOf(e *entry) pin {
	p := pin{e.file.Kind, e.file.Name, map[string]string{}}
	for _, f := range e.files() {
		p.Texts[c.pinName(f)] = f.Text
	}
	return p
}

// pinName is a file's path within the project.
func (c *Catalog) pinName(f *File) string {
	p := c.project()
	return filepath.ToSlash(relative(p.root, absolute(p.dir, f.Path)))
}

func (c *Catalog) pinPath() string {
	return filepath.Join(c.options.FleetHome, "trust", c.ProjectID()+".json")
}

// readPins returns the project's pins. A record that is missing or damaged allows nothing.
func (c *Catalog) readPins() map[string]pin {
	var record pinFile
	text, err := os.ReadFile(c.pinPath())
	if c.options.FleetHome == "" || err != nil || json.Unmarshal(text, &record) != nil || record.Files == nil {
		return map[string]pin{}
	}
	return record.Files
}

// editPins changes the record. Catalogs that are opened afterwards see the change.
func (c *Catalog) editPins(edit func(map[string]pin)) error {
	if c.options.FleetHome == "" || c.project().root == "" {
		return errors.New("allowing files needs a project and a fleet home")
	}
	record := pinFile{c.project().id, c.readPins()}
	edit(record.Files)
	text, err := json.MarshalIndent(record, "", "  ")
	if err == nil {
		err = durable.WriteFile(c.pinPath(), text)
	}
	if err != nil {
		return fmt.Errorf("recording what is allowed: %w", err)
	}
	return nil
}

func (c *Catalog) projectEntries() (entries []*entry) {
	for _, kind := range Kinds {
		entries = append(entries, c.stacks[kind]().all().entries...)
	}
	return slices.DeleteFunc(append(entries, c.mcp()...), func(e *entry) bool { return e.file.Tier != Project })
}

// ProjectFiles returns the project's readable files, each workflow followed by its prompt files.
func (c *Catalog) ProjectFiles() (files []*File) {
	for _, e := range c.projectEntries() {
		if !e.unread {
			files = append(files, e.files()...)
		}
	}
	return files
}

// Allow pins the text of the given ProjectFiles, whatever is on disk by now. Other files keep their pins.
func (c *Catalog) Allow(files []*File) error {
	if i := slices.IndexFunc(files, func(f *File) bool { return f.Tier != Project }); i >= 0 {
		return fmt.Errorf("%s is not a project file", files[i].Path)
	} else if len(files) == 0 {
		return nil
	}
	return c.editPins(func(pins map[string]pin) {
		for _, e := range thaw(files) {
			pins[c.pinName(e.file)] = c.pinOf(e)
		}
	})
}

// A Change is how one file differs from when it was last allowed. A prompt file has its workflow's Name.
type Change struct {
	Kind   Kind   `json:"kind"`
	Name   string `json:"name"`
	Path   string `json:"path"`
	Change string `json:"change"` // "new", "changed" or "removed"
	Before string `json:"-"`
	After  string `json:"-"`
}

// A Review sets the project's files, as they were read, beside those that were allowed.
type Review struct {
	Changes []Change
	// Unreadable says what could not be read, and so cannot be allowed.
	Unreadable Problems

	catalog *Catalog
	pins    map[string]pin
}

// Review compares the project with its pins, whatever Options.Trust says.
func (c *Catalog) Review() Review {
	r := Review{catalog: c, pins: map[string]pin{}}
	for _, e := range c.projectEntries() {
		if e.unread {
			r.Unreadable = append(r.Unreadable, e.problems...)
		} else {
			r.pins[c.pinName(e.file)] = c.pinOf(e)
		}
	}
	r.Changes = c.changes(c.pins(), r.pins)
	return r
}

// Allow pins exactly what was reviewed, whatever is on disk by now.
func (r Review) Allow() error {
	return r.catalog.editPins(func(pins map[string]pin) {
		clear(pins)
		maps.Copy(pins, r.pins)
	})
}

// Revoke forgets all that was allowed in the project, and returns it as removals.
func (c *Catalog) Revoke() ([]Change, error) {
	revoked := c.changes(c.readPins(), nil)
	if err := os.Remove(c.pinPath()); err != nil && !isAbsent(err) {
		return nil, err
	}
	return revoked, nil
}

func (c *Catalog) changes(before, after map[string]pin) []Change {
	changes := []Change{}
	for _, owner := range keysOfEither(before, after) {
		was, is := before[owner], after[owner]
		for _, name := range keysOfEither(was.Texts, is.Texts) {
			old, existed := was.Texts[name]
			now, exists := is.Texts[name]
			change := Change{cmp.Or(is.Kind, was.Kind), cmp.Or(is.Name, was.Name), filepath.Join(c.project().shown, name), "changed", old, now}
			switch {
			case !existed:
				change.Change = "new"
			case !exists:
				change.Change = "removed"
			case old == now:
				continue
			}
			if name != owner {
				change.Kind = KindPrompt
			}
			changes = append(changes, change)
		}
	}
	return changes
}

func keysOfEither[V any](a, b map[string]V) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}
