package definitions

import (
	"cmp"
	"maps"
	"slices"
)

// An entry is a file and what came of parsing it.
type entry struct {
	file       *File
	definition Definition // nil if the frontmatter cannot be read
	problems   Problems
	rank       int  // the precedence of its folder
	unread     bool // its text could not be read
	isFolder   bool // it stands for a folder that could not be read, and claims no name

	words   []string     // as skim gives them
	prompts promptFinder // set only until it is parsed
}

// parse parses an entry that has yet to be, and returns it. It may be nil.
func (e *entry) parse() *entry {
	if e == nil || e.prompts == nil {
		return e
	}
	r, f := &reader{file: e.file}, e.file
	switch {
	case f.Kind == KindWorkflow:
		e.definition = r.workflow(e.prompts)
	case f.Kind == KindRole && f.foreign():
		e.definition = r.agentFile()
	case f.Kind == KindRole:
		e.definition = r.role()
	case f.Kind == KindSkill:
		e.definition = r.skill()
	case f.Kind == KindCrew:
		e.definition = r.crew()
	case f.Kind == KindGate:
		e.definition = r.gateFile()
	case f.Kind == KindIntake:
		e.definition = r.intakeFile()
	}
	e.problems, e.prompts = r.Problems, nil
	return e
}

// seal orders the entry's problems and hands its warnings to its file.
func (e *entry) seal() {
	e.problems = e.problems.Sorted()
	e.file.warnings = slices.DeleteFunc(slices.Clone(e.problems), func(p Problem) bool { return !p.Warning })
}

// files returns the entry's file and its prompt files.
func (e *entry) files() []*File {
	if w, ok := e.definition.(*Workflow); ok {
		return append([]*File{e.file}, w.Prompts...)
	}
	return []*File{e.file}
}

func (e *entry) names() []string { return []string{e.file.Name} }

// commands returns the commands that a workflow asks for.
func (e *entry) commands() []string {
	if w, ok := e.definition.(*Workflow); ok {
		return w.Commands
	}
	return e.names()
}

// mayLoad reports whether trust lets the entry be used. A workflow always may.
func (e *entry) mayLoad() bool { return e.file.Trusted || e.file.Kind == KindWorkflow }

// outranks compares two claims to a name. Any trusted file beats an untrusted one.
func (e *entry) outranks(other *entry) int {
	switch {
	case e.file.Trusted == other.file.Trusted:
		return cmp.Compare(e.rank, other.rank)
	case e.file.Trusted:
		return 1
	}
	return -1
}

// claims maps a name to the entries with the best claim to it. Two or more are a conflict.
type claims map[string][]*entry

func settle(entries []*entry, wanted func(*entry) []string) claims {
	best := make(claims, len(entries))
	for _, e := range entries {
		if e.isFolder {
			continue
		}
		for _, name := range wanted(e) {
			if held := best[name]; held == nil || e.outranks(held[0]) > 0 {
				best[name] = []*entry{e}
			} else if e.outranks(held[0]) == 0 {
				best[name] = append(held, e)
			}
		}
	}
	return best
}

// winner returns an entry with the best claim to a name, or nil.
func (c claims) winner(name string) *entry {
	if c[name] == nil {
		return nil
	}
	return c[name][0]
}

func (c claims) heldBy(e *entry, name string) bool { return slices.Contains(c[name], e) }

// conflict reports that e shares its claim to a name, if it does.
func (c claims) conflict(e *entry, what, name string) (problems Problems) {
	if rivals := c[name]; len(rivals) > 1 && c.heldBy(e, name) {
		other := rivals[0]
		if other == e {
			other = rivals[1]
		}
		problems.Errorf(e.file.pos(0), "the %s %q is also defined by %s; rename one of them", what, name, other.file.Path)
	}
	return problems
}

// loadable returns the names that can be used.
func (c claims) loadable() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c)), func(name string) bool { return !c[name][0].mayLoad() })
}

// A shelf holds files of one kind, and says which one a name or a command means.
type shelf struct {
	entries         []*entry
	names, commands claims

	untrusted, unreadFolders []*entry
}

func (c *Catalog) newShelf(kind Kind, entries []*entry) *shelf {
	s := &shelf{entries: entries, names: settle(entries, (*entry).names)}
	if kind == KindWorkflow {
		// Only a workflow that wins its name has commands.
		candidates := slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool {
			return e.file.Tier == Project && isOff(c.options.Trust.Commands)
		})
		winners := settle(candidates, (*entry).names)
		candidates = slices.DeleteFunc(candidates, func(e *entry) bool { return !winners.heldBy(e, e.file.Name) })
		s.commands = settle(candidates, (*entry).commands)
	}
	for _, e := range entries {
		if e.isFolder {
			s.unreadFolders = append(s.unreadFolders, e)
		}
		if !e.file.Trusted {
			s.untrusted = append(s.untrusted, e)
		}
	}
	return s
}

// finish parses a group of entries, decides on their trust and shelves them. After that they never change.
func (c *Catalog) finish(kind Kind, entries []*entry) *shelf {
	inParallel(entries, func(e *entry) *entry {
		if fromDisk := e.prompts != nil || e.unread; e.parse().file.Tier == Project && fromDisk {
			e.setTrusted(c.trusts(e))
		}
		return e
	})
	if kind == KindSkill {
		c.warnOfOverrides(entries)
	}
	s := c.newShelf(kind, entries)
	for _, e := range entries {
		e.problems = append(e.problems, s.names.conflict(e, string(kind), e.file.Name)...)
		e.seal()
	}
	return s
}

// doubt reports the folders that could not be read and may hold a better claim
// than winner's, which is nil if there is no claim.
func (s *shelf) doubt(winner *entry) error {
	var problems Problems
	for _, e := range s.unreadFolders {
		if e.file.Trusted && (winner == nil || e.outranks(winner) >= 0) {
			problems = append(problems, e.problems...)
		}
	}
	return problems.Err()
}
