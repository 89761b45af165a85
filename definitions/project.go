package definitions

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/fleet/fleet/internal/files"
)

const fleetFolder = ".fleet"

// A project is the folder whose definitions make the project tier. Its paths have no links in them.
type project struct {
	tree
	root     string // "" if there is no project
	boundary string // what its links may not lead out of
	hasFleet bool   // without a .fleet of its own, it offers only other tools' files
	dir      string // the working directory
	id       string // the same in each linked worktree
}

// ProjectDir returns the folder that holds the project's .fleet, or "".
func (c *Catalog) ProjectDir() string {
	if p := c.project(); p.hasFleet {
		return p.root
	}
	return ""
}

// ProjectID returns a file name that stands for the project in each of its linked worktrees.
func (c *Catalog) ProjectID() string {
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte(c.project().id)))
}

// TeamFile returns the project's .fleet/team.toml, or nil if it has none. The error is Problems.
func (c *Catalog) TeamFile() (*File, error) {
	if !c.project().hasFleet {
		return nil, nil
	}
	f, problems := c.project().read(KindTeam, fleetFolder+"/team.toml")
	return f, problems.Err()
}

// diskAt opens a folder that the user named. In the project's .fleet, links still may not lead out of the project.
func (c *Catalog) diskAt(dir string) disk {
	if p := c.project(); p.hasFleet && files.Within(filepath.Join(p.root, fleetFolder), dir) {
		return boundedDisk(dir, p.boundary)
	}
	return disk{dir: dir}
}

func findProject(o Options) project {
	dir, repo, home := resolved(cmp.Or(o.Dir, ".")), resolved(o.RepoRoot), resolved(o.UserHome)
	p := project{dir: dir, root: cmp.Or(repo, dir)}
	for at := dir; repo == "" && at != home || repo != "" && files.Within(repo, at); at = filepath.Dir(at) {
		if p.hasFleet = at != home && isProjectFolder(filepath.Join(at, fleetFolder), o); p.hasFleet {
			p.root = at
			break
		}
		if at == filepath.Dir(at) {
			break
		}
	}
	if p.root == home {
		return project{}
	}
	p.boundary = cmp.Or(repo, p.root)
	p.tree = tree{boundedDisk(p.root, p.boundary), Project, relative(dir, p.root)}
	if p.id = p.root; repo != "" && o.RepoID != "" {
		p.id = resolved(absolute(dir, o.RepoID)) + "\n" + filepath.ToSlash(relative(repo, p.root))
	}
	return p
}

// isProjectFolder reports whether a .fleet exists and is not the user's own.
func isProjectFolder(path string, o Options) bool {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return false
	}
	path = resolved(path)
	return path != resolved(o.FleetHome) && (o.UserHome == "" || path != resolved(filepath.Join(o.UserHome, fleetFolder)))
}

// resolved makes a path absolute and, if it exists, free of links. It keeps "" as it is.
func resolved(path string) string {
	if path == "" {
		return ""
	}
	path = absolute("", path)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

func absolute(dir, path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

func relative(dir, path string) string {
	if rel, err := filepath.Rel(dir, path); err == nil {
		return rel
	}
	return path
}
