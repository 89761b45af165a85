package sandbox

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/files"
	"github.com/fleet/fleet/internal/proc"
)

// The names that no step may change, by the folder that holds them.
const (
	// agentFiles are other tools' definitions, which fleet loads from a project and from the user's home.
	agentFiles   = ".github/agents .claude/agents .claude/skills .agents/skills"
	projectFiles = ".fleet .mcp.json .cursor/mcp.json .vscode/mcp.json agency.toml " + agentFiles
	gitFiles     = "config config.worktree commondir hooks info/attributes"
	// homeFiles are the parts of fleet's home that a run does not write.
	homeFiles = "config.json telegram.json trust adapters backups workflows roles skills crews gates intake"
	// startupFiles, in a provider's folder, tell the user's own agent what to run or believe.
	startupFiles = "settings.json settings.local.json config.toml mcp-config.json hooks hooks.json agents commands extensions rules policies " +
		"skills CLAUDE.md AGENTS.md GEMINI.md copilot-instructions.md .env"
)

// reserved lists the places that no step may change in and around the workspace.
func (s Site) reserved(gitSettings []string) []string {
	places := slices.Concat(under(s.Dir, projectFiles), gitSettings)
	if files.Within(s.Dir, s.Home) {
		places = append(places, under(s.Home, homeFiles)...)
	}
	for _, path := range []string{config.Path(s.Home), s.Adapters} { // variables may put them anywhere
		if place := files.Physical(path); path != "" && files.Within(s.Dir, place) && !slices.Contains(places, place) {
			places = append(places, place)
		}
	}
	if s.checkout.Root == "" {
		return places
	}
	for _, dir := range gitFolders(files.Physical(s.checkout.CommonDir)) {
		places = append(places, under(dir, gitFiles)...)
	}
	// A .git that is a folder is watched as what leads to its config.
	for _, dir := range []string{s.checkout.Root, s.Dir} {
		if dotGit := filepath.Join(dir, ".git"); !isFolder(dotGit) {
			places = append(places, dotGit)
		}
	}
	return places
}

// gitFolders returns the git folders at or below dir: a repository's own, and
// those of its worktrees and submodules.
func gitFolders(dir string) (found []string) {
	// A worktree that is still being added has a HEAD, and neither of the others.
	if files.Exists(filepath.Join(dir, "HEAD")) && (files.Exists(filepath.Join(dir, "config")) || files.Exists(filepath.Join(dir, "commondir"))) {
		return slices.Concat([]string{dir}, gitFolders(filepath.Join(dir, "worktrees")), gitFolders(filepath.Join(dir, "modules")))
	}
	children, _ := os.ReadDir(dir)
	for _, child := range children {
		if child.IsDir() {
			found = append(found, gitFolders(filepath.Join(dir, child.Name()))...)
		}
	}
	return found
}

// providerState makes and returns the folders in which a provider keeps its state.
//
// Claude Code does without ~/.claude.json, which names servers to start, and
// needs only its conversations, unless it has a login to refresh beside them.
func providerState(paths, env []string) (folders []string) {
	for _, path := range paths {
		name := filepath.Base(path)
		if name == ".claude.json" || !filepath.IsAbs(path) {
			continue
		}
		if claude := name == ".claude" || path == proc.Getenv(env, "CLAUDE_CONFIG_DIR"); claude && !files.Exists(filepath.Join(path, ".credentials.json")) {
			path = filepath.Join(path, "projects")
		}
		_ = os.MkdirAll(path, 0o700) // the provider reports state that it cannot keep
		folders = append(folders, filepath.Clean(path))
	}
	return folders
}
