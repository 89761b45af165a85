package definitions

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/fleet/fleet/internal/durable"
)

// Trust holds what flags, variables and settings say of the project's files.
// True trusts them, false refuses them even if they were allowed, and nil leaves it to Allow.
type Trust struct {
	Skills   *bool // roles, skills and crews
	Gates    *bool // gates and workflows
	Commands *bool // whether project workflows get commands; nil is on
}

func (t Trust) of(kind Kind) *bool {
	if kind == KindGate || kind == KindWorkflow {
		return t.Gates
	}
	return t.Skills
}

func isOff(setting *bool) bool { return setting != nil && !*setting }

// An UntrustedError says that only an untrusted project file has a name.
type UntrustedError struct {
	File *File
	Off  bool // trust was switched off, so allowing the file would not help
}

func (e *UntrustedError) Error() string {
	flag := "--trust-project-skills"
	if e.File.Kind == KindGate {
		flag = "--trust-project-gates"
	}
	cure := `read it and run "fleet allow", or pass ` + flag
	if e.Off {
		cure = "trust in it is switched off; pass " + flag
	}
	return harmless(fmt.Sprintf("the %s %q comes from this project (%s) and is not trusted: %s", e.File.Kind, e.File.Name, e.File.Path, cure))
}

// trusts decides on a project file.
func (c *Catalog) trusts(e *entry) bool {
	if setting := c.options.Trust.of(e.file.Kind); setting != nil {
		return *setting
	}
	if len(c.pins()) == 0 || e.unread {
		return false
	}
	return c.pins()[c.pinName(e.file)] == e.digest()
}

func (e *entry) setTrusted(trusted bool) {
	for _, f := range e.files() {
		f.Trusted = trusted
	}
}

// digest stands for the content of a file and its prompt files.
func (e *entry) digest() string {
	sum := sha256.New()
	for _, f := range e.files() {
		fmt.Fprintf(sum, "%q %d\n%s", f.Name, len(f.Text), f.Text)
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// pinName is a file's path within the project.
func (c *Catalog) pinName(f *File) string {
	p := c.project()
	return filepath.ToSlash(relative(p.root, absolute(p.dir, f.Path)))
}

// A pinFile records what the user has allowed in one project.
type pinFile struct {
	Project string            `json:"project"`
	Files   map[string]string `json:"files"` // digests by pinName
}

func (c *Catalog) pinPath() string {
	return filepath.Join(c.options.FleetHome, "trust", fmt.Sprintf("%x.json", sha256.Sum256([]byte(c.project().id))))
}

// readPins returns the project's pins. A record that is missing or damaged allows nothing.
func (c *Catalog) readPins() map[string]string {
	var record pinFile
	text, err := os.ReadFile(c.pinPath())
	if c.options.FleetHome == "" || err != nil || json.Unmarshal(text, &record) != nil || record.Files == nil {
		return map[string]string{}
	}
	return record.Files
}

// ProjectFiles returns the project's readable files, each workflow followed by its prompt files.
func (c *Catalog) ProjectFiles() (files []*File) {
	for _, kind := range Kinds {
		for _, e := range c.shelves[kind]().entries {
			if e.file.Tier == Project && !e.unread {
				files = append(files, e.files()...)
			}
		}
	}
	return files
}

// Allow pins the text of the given ProjectFiles, whatever is on disk by now.
// Other files keep their pins. Catalogs that are opened afterwards see the change.
func (c *Catalog) Allow(files []*File) error {
	if len(files) == 0 {
		return nil
	}
	if c.options.FleetHome == "" || c.project().root == "" {
		return errors.New("allowing files needs a project and a fleet home")
	}
	record := pinFile{c.project().id, c.readPins()}
	for _, e := range thaw(files) {
		if e.file.Tier != Project {
			return fmt.Errorf("%s is not a project file", e.file.Path)
		}
		record.Files[c.pinName(e.file)] = e.digest()
	}
	text, err := json.MarshalIndent(record, "", "  ")
	if err == nil {
		err = durable.WriteFile(c.pinPath(), text)
	}
	if err != nil {
		return fmt.Errorf("recording what is allowed: %w", err)
	}
	return nil
}
