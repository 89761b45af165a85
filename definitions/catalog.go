package definitions

import (
	"cmp"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"

	"github.com/fleet/fleet/internal/suggest"
)

// Options say where a catalog looks. An empty home is left out.
type Options struct {
	Bundled             fs.FS // its root holds workflows/, roles/ and so on
	FleetHome, UserHome string
	TeamDir, MemberDir  string // absolute; the roots of those tiers
	Dir                 string // the working directory
	// RepoRoot and RepoID are "" outside a repository. RepoID is a path that
	// stands for it, and that linked worktrees share.
	RepoRoot, RepoID string
	Trust            Trust
	// Unsaved holds an editor's texts, by absolute paths without links. They are read in place of those files.
	Unsaved map[string]string
}

// A Catalog finds definitions by name. It is safe for concurrent use.
type Catalog struct {
	options Options
	stacks  map[Kind]func() *stack
	project func() project
	pins    func() map[string]pin
	mcp     func() []*entry
	byPath  func(path string) (*entry, error)
	skipped sync.Map // from *File to whether Skipped has returned it
}

// Open returns a catalog that reads a kind's folders when it is first asked for that kind.
func Open(options Options) *Catalog {
	c := &Catalog{options: options, project: sync.OnceValue(func() project { return findProject(options) })}
	c.pins, c.mcp, c.byPath = sync.OnceValue(c.readPins), sync.OnceValue(c.readMCP), c.loadFromDisk
	c.stock(c.discover)
	return c
}

func (c *Catalog) stock(entries func(Kind) []*entry) {
	c.stacks = map[Kind]func() *stack{}
	for _, kind := range Kinds {
		c.stacks[kind] = sync.OnceValue(func() *stack { return c.newStack(kind, entries(kind)) })
	}
}

// A NotFoundError says that no file has a name.
type NotFoundError struct {
	Kind    Kind
	Name    string
	Command bool     // a command was asked for
	Known   []string // the names that could have been asked for
}

func (e *NotFoundError) Error() string {
	what := string(e.Kind)
	if e.Command {
		what = "command"
	}
	return fmt.Sprintf("unknown %s %q%s", what, e.Name, suggest.Hint(e.Name, e.Known))
}

// Workflow returns the workflow that wins a name. The error is a *NotFoundError,
// or Problems if the winner is broken; what could be parsed of it is then returned too.
func (c *Catalog) Workflow(name string) (*Workflow, error) {
	return find[*Workflow](c, KindWorkflow, name)
}

// Role is like Workflow, but gives an *UntrustedError if only an untrusted project file has the name.
func (c *Catalog) Role(name string) (*Role, error) { return find[*Role](c, KindRole, name) }

// Skill is like Role.
func (c *Catalog) Skill(name string) (*Skill, error) { return find[*Skill](c, KindSkill, name) }

// Gate is like Role.
func (c *Catalog) Gate(name string) (*Gate, error) { return find[*Gate](c, KindGate, name) }

// Crew is like Role.
func (c *Catalog) Crew(name string) (*Crew, error) { return find[*Crew](c, KindCrew, name) }

func find[D Definition](c *Catalog, kind Kind, name string) (definition D, err error) {
	s := c.stacks[kind]().about(name)
	e := s.names.winner(name)
	switch err := s.doubt(e); {
	case err != nil:
		return definition, err
	case e == nil:
		return definition, &NotFoundError{Kind: kind, Name: name, Known: c.stacks[kind]().all().names.loadable()}
	case !e.mayLoad():
		return definition, &UntrustedError{File: e.file, Cure: c.Cure(e.file)}
	}
	c.skipRivals(s, e, name, (*entry).names)
	definition, _ = e.definition.(D)
	return definition, e.problems.Err()
}

// Command is like Workflow, for a command's name or alias with no slash.
func (c *Catalog) Command(name string) (*Workflow, error) {
	s := c.stacks[KindWorkflow]().about(name)
	e := s.commands.winner(name)
	switch err := s.doubt(e); {
	case err != nil:
		return nil, err
	case e == nil:
		return nil, &NotFoundError{Kind: KindWorkflow, Name: name, Command: true, Known: c.stacks[KindWorkflow]().all().commands.loadable()}
	}
	c.skipRivals(s, e, name, (*entry).commands)
	c.skipRivals(s, e, e.file.Name, (*entry).names)
	w, _ := e.definition.(*Workflow)
	if err := e.problems.Err(); err != nil {
		return w, err
	}
	return w, s.commands.conflict(e, "command", name).Err()
}

// Load reads a file that the user named by its path, absolute or from Options.Dir.
// It is trusted, in the tier Direct, and takes no name in the catalog. Its suffix
// or its folder gives its kind; by default it is a workflow. The error is
// Problems, as for Workflow, or wraps fs.ErrNotExist.
func (c *Catalog) Load(path string) (Definition, error) {
	e, err := c.byPath(path)
	if err != nil {
		return nil, err
	}
	return e.definition, e.problems.Err()
}

func (c *Catalog) loadFromDisk(path string) (*entry, error) {
	full := absolute(c.options.Dir, path)
	kind := kindOf(full)
	if kind == KindPrompt {
		return nil, fmt.Errorf("%s is a prompt file; name its workflow instead", path)
	}
	if folder := filepath.Base(filepath.Dir(full)); kind == "" {
		kind = KindWorkflow
		if i := slices.IndexFunc(Kinds, func(k Kind) bool { return k.Folder() == folder }); i >= 0 {
			kind = Kinds[i]
		}
	}
	if filepath.Clean(path) == skillFile {
		path = full // the folder is the skill's name
	}
	e := tree{c.withUnsaved(c.diskAt(filepath.Dir(full))), Direct, filepath.Dir(path)}.load(kind, filepath.Base(full))
	if e == nil {
		return nil, fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	}
	e.seal()
	return e, nil
}

// A Listing is one file of a catalog.
type Listing struct {
	File        *File
	Description string
	Commands    []string   // the commands that lead to it
	Definition  Definition // nil if its frontmatter cannot be read
	Problems    Problems
	Active      bool // it wins its name and may load
}

// List returns every file of a kind, by name and then from the lowest tier up.
func (c *Catalog) List(kind Kind) []Listing {
	if c.stacks[kind] == nil {
		return nil
	}
	s := c.stacks[kind]().all()
	list := make([]Listing, len(s.entries))
	for i, e := range s.entries {
		l := Listing{File: e.file, Description: description(e.definition), Definition: e.definition, Problems: slices.Clone(e.problems)}
		l.Active = e.mayLoad() && s.names.heldBy(e, e.file.Name) && s.doubt(e) == nil
		for _, command := range e.commands() {
			if s.commands.heldBy(e, command) {
				l.Commands = append(l.Commands, command)
				if len(s.names[e.file.Name]) == 1 {
					l.Problems = append(l.Problems, s.commands.conflict(e, "command", command)...)
				}
			}
		}
		list[i] = l
	}
	slices.SortStableFunc(list, func(a, b Listing) int { return cmp.Compare(a.File.Name, b.File.Name) })
	return list
}

func description(d Definition) string {
	switch d := d.(type) {
	case *Workflow:
		return d.Description
	case *Role:
		return d.Description
	case *Skill:
		return d.Description
	case *Crew:
		return d.Description
	case *Intake:
		return d.Description
	case *Gate:
		return d.Description
	}
	return ""
}
