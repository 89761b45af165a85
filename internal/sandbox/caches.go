package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleet/fleet/internal/files"
	"github.com/fleet/fleet/internal/proc"
)

// A cache is where a build tool keeps what it can fetch or build again.
type cache struct {
	tools   string // any of these programs on PATH calls for it; "" for always
	folders []string
	files   []string
}

// caches lists them for an environment. It leaves out each tool's settings and installed programs.
func caches(env []string, home string) []cache {
	in := filepath.Join
	env = slices.Concat(goSettings(env, home), env)
	get := func(name, otherwise string) string { return cmp.Or(proc.Getenv(env, name), otherwise) }
	var (
		xdg    = get("XDG_CACHE_HOME", in(home, ".cache"))
		data   = get("XDG_DATA_HOME", in(home, ".local/share"))
		state  = get("XDG_STATE_HOME", in(home, ".local/state"))
		gopath = filepath.SplitList(get("GOPATH", in(home, "go")))[0]
		cargo  = get("CARGO_HOME", in(home, ".cargo"))
	)
	return []cache{
		{folders: []string{xdg}},
		{tools: "go", folders: []string{
			get("GOCACHE", in(xdg, "go-build")), get("GOMODCACHE", in(gopath, "pkg/mod")), in(gopath, "pkg/sumdb"), get("GOTMPDIR", ""),
		}},
		{tools: "npm", folders: []string{get("npm_config_cache", get("NPM_CONFIG_CACHE", in(home, ".npm")))}},
		{tools: "pnpm", folders: []string{get("npm_config_store_dir", in(get("PNPM_HOME", in(data, "pnpm")), "store")), in(state, "pnpm")}},
		{tools: "yarn", folders: []string{get("YARN_CACHE_FOLDER", in(xdg, "yarn")), get("YARN_GLOBAL_FOLDER", in(home, ".yarn/berry"))}},
		{tools: "bun", folders: []string{get("BUN_INSTALL_CACHE_DIR", in(get("BUN_INSTALL", in(home, ".bun")), "install/cache"))}},
		{tools: "python3 python", folders: []string{get("PIP_CACHE_DIR", in(xdg, "pip"))}},
		{tools: "uv", folders: []string{get("UV_CACHE_DIR", in(xdg, "uv"))}},
		{
			tools: "cargo", folders: append(under(cargo, "registry git"), get("CARGO_TARGET_DIR", "")),
			files: under(cargo, ".package-cache .package-cache-mutate .global-cache"),
		},
		{tools: "java", folders: slices.Concat(
			under(get("MAVEN_USER_HOME", in(home, ".m2")), "repository wrapper"),
			under(get("GRADLE_USER_HOME", in(home, ".gradle")), "caches wrapper daemon native workers notifications .tmp"),
		)},
	}
}

// goSettings returns what `go env -w` has stored.
func goSettings(env []string, home string) []string {
	config := cmp.Or(proc.Getenv(env, "XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
	text, _ := os.ReadFile(cmp.Or(proc.Getenv(env, "GOENV"), filepath.Join(config, "go", "env")))
	return strings.Split(string(text), "\n")
}

// makeCaches returns the caches of the tools that are installed. It creates
// those that are missing, since Landlock can only grant what exists.
func makeCaches(env []string, home string, programFolders []string) (paths []string) {
	installed := func(tool string) bool {
		return slices.ContainsFunc(programFolders, func(dir string) bool { return files.Exists(filepath.Join(dir, tool)) })
	}
	for _, c := range caches(env, home) {
		if c.tools != "" && !slices.ContainsFunc(strings.Fields(c.tools), installed) {
			continue
		}
		for i, path := range slices.Concat(c.folders, c.files) {
			if path = filepath.Clean(path); !filepath.IsAbs(path) || files.Within(path, home) {
				continue
			}
			paths = append(paths, path)
			if i < len(c.folders) {
				_ = os.MkdirAll(path, 0o700) // the tool reports a cache that it cannot use
			} else if !files.Exists(path) {
				_ = os.WriteFile(path, nil, 0o600)
			}
		}
	}
	return paths
}
