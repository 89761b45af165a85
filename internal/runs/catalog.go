package runs

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/fleet/fleet/bundled"
	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/internal/workspace"
)

// openCatalog finds the host's definitions, with the team's if they are to hand.
func (h *Host) openCatalog() {
	trust := h.Config.Trust
	trust.MCP = h.Config.MCP.TrustProject
	if h.Catalog = h.CatalogTrusting(trust); h.Config.Team.Enabled {
		h.Team = h.teamAtHand()
		h.Catalog = h.CatalogTrusting(trust)
	}
}

// CatalogTrusting returns the host's definitions under other trust than its own.
func (h *Host) CatalogTrusting(trust definitions.Trust) *definitions.Catalog {
	userHome, _ := os.UserHomeDir() // without one there are just no definitions there
	return definitions.Open(definitions.Options{
		Bundled: bundled.FS, FleetHome: h.Config.Home, UserHome: userHome, TeamDir: h.Team.Dir, MemberDir: h.Team.MemberDir,
		Dir: h.Dir, RepoRoot: h.checkout.Root, RepoID: repositoryID(h.checkout), Trust: trust, Unsaved: h.Unsaved,
	})
}

// CatalogForReview returns the definitions as if the project were trusted, for
// commands that only read them.
func (h *Host) CatalogForReview() *definitions.Catalog {
	return h.CatalogTrusting(definitions.Trust{Skills: new(true), Gates: new(true), Intake: new(true), Commands: new(true)})
}

// repositoryID is the path under which a checkout's trust is kept. Any folder's
// .git can point at a trusted repository, so one counts as that repository's
// worktree only if the repository points back.
func repositoryID(c workspace.Checkout) string {
	if filepath.Dir(c.GitDir) != filepath.Join(c.CommonDir, "worktrees") {
		return c.Root
	}
	backlink := filepath.Join(c.GitDir, "gitdir")
	if info, err := os.Lstat(backlink); err != nil || !info.Mode().IsRegular() {
		return c.Root
	}
	text, _ := os.ReadFile(backlink)
	worktree := filepath.Dir(strings.TrimSpace(string(text)))
	if !filepath.IsAbs(worktree) {
		worktree = filepath.Join(c.GitDir, worktree)
	}
	// Resolved, as a folder could hold links where the repository keeps its worktrees.
	gitDir, _ := filepath.EvalSymlinks(c.GitDir)
	common, _ := filepath.EvalSymlinks(c.CommonDir)
	if worktree, _ = filepath.EvalSymlinks(worktree); worktree != c.Root || filepath.Dir(gitDir) != filepath.Join(common, "worktrees") {
		return c.Root
	}
	return strings.TrimSuffix(common, string(filepath.Separator)+".git")
}
