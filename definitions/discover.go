package definitions

import (
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/fleet/fleet/internal/files"
)

// A folder is a place where files of one kind are looked for.
type folder struct {
	tree
	name   string
	nested bool // its subfolders count too
}

// foreignFolders lists where other tools keep files of a kind, from the lowest precedence up.
func foreignFolders(kind Kind) []string {
	switch kind {
	case KindRole:
		return []string{".github/agents", ".claude/agents"}
	case KindSkill:
		return []string{".claude/skills", ".agents/skills"}
	}
	return nil
}

// folders lists where the catalog looks for a kind, from the lowest precedence up.
func (c *Catalog) folders(kind Kind) (folders []folder) {
	addForeign := func(t tree) {
		for _, name := range foreignFolders(kind) {
			folders = append(folders, folder{t, name, kind == KindRole})
		}
	}
	if c.options.Bundled != nil {
		folders = append(folders, folder{tree: tree{c.options.Bundled, Bundled, "<bundled>"}, name: kind.Folder()})
	}
	if home := c.options.UserHome; home != "" {
		addForeign(tree{disk{dir: home}, User, home})
	}
	if home := c.options.FleetHome; home != "" {
		folders = append(folders, folder{tree: tree{disk{dir: home}, User, home}, name: kind.Folder()})
	}
	for _, t := range c.teamTrees() {
		folders = append(folders, folder{tree: t, name: kind.Folder()})
	}
	if p := c.project(); p.root != "" {
		addForeign(p.tree)
		if p.hasFleet {
			folders = append(folders, folder{tree: p.tree, name: fleetFolder + "/" + kind.Folder()})
		}
	}
	for i := range folders {
		folders[i].FS = c.withUnsaved(folders[i].FS)
	}
	return folders
}

// teamTrees returns the team's tier and the member's, each closed to links that lead out of it.
func (c *Catalog) teamTrees() (trees []tree) {
	team, member := c.options.TeamDir, c.options.MemberDir
	if team != "" {
		trees = append(trees, tree{boundedDisk(team, resolved(team)), TeamMain, team})
	}
	if member != "" {
		boundary := resolved(member)
		if team != "" && files.Within(team, member) { // then the folder itself may be such a link
			boundary = filepath.Join(resolved(team), relative(team, member))
		}
		trees = append(trees, tree{boundedDisk(member, boundary), TeamMember, member})
	}
	return trees
}

// discover reads every file of a kind.
func (c *Catalog) discover(kind Kind) (entries []*entry) {
	for rank, f := range c.folders(kind) {
		for _, e := range f.entries(kind, f.name) {
			e.rank, entries = rank, append(entries, e)
		}
	}
	return entries
}

func (f folder) entries(kind Kind, dir string) (entries []*entry) {
	children, err := fs.ReadDir(f.FS, dir)
	if err != nil && !isAbsent(err) {
		e := f.unreadEntry(kind, dir, err)
		e.isFolder = true
		return []*entry{e}
	}
	var names []string
	for _, child := range children {
		switch base, name := child.Name(), path.Join(dir, child.Name()); {
		case strings.HasPrefix(base, "."), kind == KindWorkflow && isVariant(base):
		case strings.HasSuffix(base, kind.suffix()), kind == KindRole && isAgentFile(base):
			names = append(names, name)
		case kind == KindSkill && !child.Type().IsRegular():
			names = append(names, path.Join(name, skillFile))
		case f.nested && child.IsDir():
			entries = append(entries, f.entries(kind, name)...)
		}
	}
	loaded := inParallel(names, func(name string) *entry {
		e := f.unparsed(kind, name)
		if e == nil && path.Base(name) != skillFile {
			e = f.unreadEntry(kind, name, errDangling)
		}
		if e != nil {
			e.words = skim(e.file)
		}
		return e
	})
	return append(entries, slices.DeleteFunc(loaded, func(e *entry) bool { return e == nil })...)
}

var variantName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\.(v\d+|shadow)\.workflow\.md$`) })

// isVariant matches the old versions and trial copies of a workflow, which load only by path.
func isVariant(base string) bool {
	return strings.Count(base, ".") > 2 && variantName().MatchString(base)
}

// isAgentFile matches the plain Markdown files that count in a folder of roles.
func isAgentFile(base string) bool {
	return strings.HasSuffix(base, ".md") && !strings.EqualFold(base, "README.md") && kindBySuffix(base, KindRole) == KindRole
}

func kindBySuffix(base string, otherwise Kind) Kind {
	for _, kind := range append(slices.Clip(Kinds), KindPrompt) {
		if strings.HasSuffix(base, kind.suffix()) {
			return kind
		}
	}
	switch {
	case base == skillFile:
		return KindSkill
	case strings.HasSuffix(base, agentSuffix):
		return KindRole
	}
	return otherwise
}

// kindOf tells a file's kind by its suffix or its folder, or returns "". The path is absolute.
func kindOf(file string) Kind {
	dir, base := path.Split(filepath.ToSlash(file))
	inForeignFolder := slices.ContainsFunc(foreignFolders(KindRole), func(name string) bool { return strings.Contains(dir, "/"+name+"/") })
	if isAgentFile(base) && (inForeignFolder || path.Base(dir) == KindRole.Folder()) {
		return KindRole
	}
	return kindBySuffix(base, "")
}

// Files returns the paths of the definition files under a folder, in order.
// It leaves out prompt files, which are read with their workflows.
func Files(dir string) (files []string, err error) {
	root, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	err = fs.WalkDir(disk{dir: dir}, ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case d.IsDir() && name != "." && (d.Name() == ".git" || d.Name() == "node_modules"):
			return fs.SkipDir
		case !d.IsDir() && !strings.HasPrefix(d.Name(), ".") && slices.Contains(Kinds, kindOf(filepath.Join(root, name))):
			files = append(files, filepath.Join(dir, name))
		}
		return nil
	})
	return files, err
}

// inParallel maps a list on every processor, keeping its order.
func inParallel[A, B any](list []A, f func(A) B) []B {
	results, workers := make([]B, len(list)), min(len(list), runtime.GOMAXPROCS(0))
	if len(list) == 1 {
		return []B{f(list[0])}
	}
	var group sync.WaitGroup
	for worker := range workers {
		group.Go(func() {
			for i := worker; i < len(list); i += workers {
				results[i] = f(list[i])
			}
		})
	}
	group.Wait()
	return results
}
