// Package instructions gathers a project's notes for agents.
package instructions

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/fleet/fleet/internal/config"
)

const maxSize = 1 << 20 // of all the files together

type gatherer struct {
	exclude  []string
	warn     func(string)
	sections []string
	seen     map[string]bool // by text, since one file is often a link to another
	size     int64
	err      error
}

// Read returns the instruction files that the settings choose, each under a
// heading. It follows no link out of the workspace, and warns of what it leaves out.
func Read(workspace string, c config.Instructions, warn func(string)) (string, error) {
	if !c.Enabled || !c.InjectIntoWorkers {
		return "", nil
	}
	for _, pattern := range c.ExcludePatterns {
		if !doublestar.ValidatePattern(pattern) {
			return "", fmt.Errorf("instructions.excludePatterns: %q is not a valid glob", pattern)
		}
	}
	root, err := os.OpenRoot(workspace)
	if err != nil {
		return "", err
	}
	defer root.Close()
	project, g := root.FS(), gatherer{exclude: c.ExcludePatterns, warn: warn, seen: map[string]bool{}}
	if c.Discover {
		if !g.ofProject(project, "AGENTS.md") {
			g.ofProject(project, "CLAUDE.md")
		}
		g.ofProject(project, ".github/copilot-instructions.md")
	}
	for _, file := range c.Files {
		if err := g.listed(project, file); err != nil {
			return "", fmt.Errorf("instructions.files: %q: %w", file, err)
		}
	}
	return strings.Join(g.sections, "\n\n"), g.err
}

// listed takes a file of the user's by its absolute path, or the project's by a glob.
func (g *gatherer) listed(project fs.FS, file string) error {
	if filepath.IsAbs(file) {
		_, err := g.take(os.DirFS(filepath.Dir(file)), filepath.Base(file), "The user's ")
		return err
	}
	if !filepath.IsLocal(file) || strings.HasPrefix(file, "~") {
		return errors.New("give a path within the workspace, or an absolute one")
	}
	names, err := doublestar.Glob(project, path.Clean(filepath.ToSlash(file)), doublestar.WithNoFollow())
	for _, name := range slices.Sorted(slices.Values(names)) {
		g.ofProject(project, name)
	}
	return err
}

func (g *gatherer) ofProject(project fs.FS, name string) (taken bool) {
	taken, err := g.take(project, name, "This project's ")
	if unread, ok := errors.AsType[*fs.PathError](err); ok && !errors.Is(err, fs.ErrNotExist) {
		g.warn(fmt.Sprintf("goes without the instructions in %s: %v", name, unread.Err))
	}
	return taken
}

func (g *gatherer) take(folder fs.FS, name, whose string) (taken bool, err error) {
	if g.err != nil || g.excluded(name) {
		return false, nil
	}
	info, err := fs.Stat(folder, name)
	if err != nil || !info.Mode().IsRegular() {
		return false, err
	}
	if g.size+info.Size() > maxSize {
		g.err = fmt.Errorf("%s takes the instructions over their limit of %d MiB; leave it out with instructions.excludePatterns", name, maxSize>>20)
		return false, nil
	}
	data, err := fs.ReadFile(folder, name)
	text := strings.TrimSpace(strings.TrimPrefix(string(data), "\ufeff"))
	if err != nil || text == "" || g.seen[text] {
		return false, err
	}
	g.seen[text], g.size = true, g.size+info.Size()
	g.sections = append(g.sections, "# "+whose+name+"\n\n"+text)
	return true, nil
}

// excluded matches a pattern against the whole path, and against the file's own name.
func (g *gatherer) excluded(name string) bool {
	return slices.ContainsFunc(g.exclude, func(pattern string) bool {
		return doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(pattern, path.Base(name))
	})
}
