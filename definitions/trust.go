package definitions

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Trust holds what flags, variables and settings say of the project's files.
// True trusts them, false refuses them even if they were allowed, and nil leaves it to Allow.
type Trust struct {
	Skills   *bool // roles, skills and crews
	Gates    *bool // gates and workflows
	Intake   *bool // intakes
	MCP      *bool // MCPFiles
	Commands *bool // whether project workflows get commands; nil is on
}

// of returns the setting that decides on a kind, and its flag.
func (t Trust) of(kind Kind) (setting *bool, flag string) {
	switch kind {
	case KindGate, KindWorkflow:
		return t.Gates, "--trust-project-gates"
	case KindIntake:
		return t.Intake, "--trust-project-intake"
	case KindMCP:
		return t.MCP, "--trust-project-mcp"
	}
	return t.Skills, "--trust-project-skills"
}

func isOff(setting *bool) bool { return setting != nil && !*setting }

// An UntrustedError says that only an untrusted project file has a name.
type UntrustedError struct {
	File *File
	Cure string
}

func (e *UntrustedError) Error() string {
	return harmless(fmt.Sprintf("the %s %q comes from this project (%s) and is not trusted: %s", e.File.Kind, e.File.Name, e.File.Path, e.Cure))
}

// Cure says how an untrusted file can come to be trusted.
func (c *Catalog) Cure(f *File) string {
	setting, flag := c.options.Trust.of(f.Kind)
	if isOff(setting) {
		return "trust in it is switched off; pass " + flag
	}
	return `read it and run "fleet allow", or pass ` + flag
}

// trusts decides on a project file. A folder that cannot be read is trusted if
// a file in it was allowed, so that no lower tier takes that file's name.
func (c *Catalog) trusts(e *entry) bool {
	if setting, _ := c.options.Trust.of(e.file.Kind); setting != nil {
		return *setting
	}
	switch pins := c.pins(); {
	case len(pins) == 0:
		return false
	case e.isFolder:
		folder := c.pinName(e.file) + "/"
		return slices.ContainsFunc(slices.Collect(maps.Keys(pins)), func(name string) bool { return strings.HasPrefix(name, folder) })
	default:
		return !e.unread && maps.Equal(pins[c.pinName(e.file)].Texts, c.pinOf(e).Texts)
	}
}

func (e *entry) setTrusted(trusted bool) {
	for _, f := range e.files() {
		f.Trusted = trusted
	}
}

// skipRivals records what could have had winner's name, had it been trusted.
func (c *Catalog) skipRivals(s *shelf, winner *entry, name string, wanted func(*entry) []string) {
	for _, e := range s.untrusted {
		if e.rank > winner.rank && (e.isFolder || slices.Contains(wanted(e), name)) {
			c.skipped.LoadOrStore(e.file, false)
		}
	}
}

// Skipped returns the untrusted files that have lost a name that was looked up. It returns each only once.
func (c *Catalog) Skipped() (files []*File) {
	for f := range c.skipped.Range {
		if c.skipped.CompareAndSwap(f, false, true) {
			files = append(files, f.(*File))
		}
	}
	slices.SortFunc(files, func(a, b *File) int { return cmp.Compare(a.Path, b.Path) })
	return files
}

// MCPFiles returns those of the project's .mcp.json, .cursor/mcp.json, .vscode/mcp.json
// and agency.toml that exist, in that order, each named by that path. The caller must
// leave out those that are not Trusted, and say so. One that could not be read has no
// text, and its Warnings say why.
func (c *Catalog) MCPFiles() (files []*File) {
	for _, e := range c.mcp() {
		files = append(files, e.file)
	}
	return files
}

func (c *Catalog) readMCP() (entries []*entry) {
	p := c.project()
	if p.root == "" {
		return nil
	}
	for _, name := range []string{".mcp.json", ".cursor/mcp.json", ".vscode/mcp.json", "agency.toml"} {
		if f, problems := p.read(KindMCP, name); f != nil {
			e := &entry{file: f, problems: problems, unread: problems != nil}
			if f.Name, f.warnings = name, problems; e.unread {
				f.Text, f.index = "", nil
			}
			e.setTrusted(c.trusts(e))
			entries = append(entries, e)
		}
	}
	return entries
}
