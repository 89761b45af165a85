package sandbox

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleet/fleet/internal/files"
	"github.com/fleet/fleet/internal/permission"
	"github.com/fleet/fleet/internal/proc"
	"github.com/fleet/fleet/internal/workspace"
)

const devices = "null zero full random urandom tty ptmx pts shm"

// A Site is where a run works.
type Site struct {
	Dir      string   // the workspace
	Home     string   // fleet's home
	StateDir string   // the run's private folder
	Writable []string // more that every step may write: absolute, from "~", or from the workspace
	Enforced bool     // the kernel confines the steps
	Adapters string   // the folder of drop-in adapters, which fleet runs unconfined
	// Credentials returns those of fleet's files that no step may read, where the kernel can see to that.
	Credentials func() []string
	Descriptor  string // the server's, whose token reads the journal

	checkout workspace.Checkout
}

// A Step is an agent or a gate's command.
type Step struct {
	Name    string // unique in its run
	Profile permission.Profile
	Env     []string
	State   []string // where its provider keeps its own state
	Scratch string   // a folder of the run's that it may write, if any
	Decided bool     // it writes only by tool calls that are held to its profile beforehand
}

// A Policy is what one step may change.
type Policy struct {
	Writable []string // what the kernel grants; nil where it confines nothing
	Hidden   []string // what the kernel keeps it from reading
	Reserved []string // what it could write, and must not
	Scopes   []string // what it may change in the workspace, as globs from the top
	Reach    []string // where in the workspace only a check holds it to its scopes, likewise
	folders  []string // scopes that must exist to be granted
	Temp     string
}

// Launcher returns the words to put before a program to confine it, or nil.
func (p *Policy) Launcher() []string {
	if p.Writable == nil {
		return nil
	}
	return slices.Concat([]string{proc.Self, launchArgument, p.Temp}, p.Writable, []string{hideArgument}, p.Hidden, []string{"--"})
}

// Environment returns env with the step's private temporary folder.
func (p *Policy) Environment(env []string) []string {
	java := strings.TrimSpace(`-Djava.io.tmpdir="` + p.Temp + `" ` + proc.Getenv(env, "JAVA_TOOL_OPTIONS")) // Java ignores TMPDIR
	env = append(slices.Clip(env), "TMPDIR="+p.Temp, "TMP="+p.Temp, "TEMP="+p.Temp, "CLAUDE_CODE_TMPDIR="+p.Temp, "JAVA_TOOL_OPTIONS="+java)
	if len(p.Reach) > 0 && !slices.Contains(p.Scopes, ".") {
		env = append(env, "PYTHONDONTWRITEBYTECODE=1") // a __pycache__ that git does not ignore would be a breach
	}
	return env
}

func (s Site) policy(ctx context.Context, step Step) (*Policy, error) {
	s.checkout = workspace.Find(s.Dir)
	home := proc.Getenv(step.Env, "HOME")
	extra := s.extra(home)
	p := &Policy{}
	own := s.inWorkspace(p, step.Profile, extra)
	if s.Enforced {
		state := providerState(step.State, step.Env)
		p.Writable = slices.Concat(under("/dev", devices), own, s.outside(step.Env, state, extra))
		if step.Scratch != "" {
			p.Writable = append(p.Writable, files.Physical(step.Scratch))
		}
		p.Hidden = s.hidden(home, p.Writable)
		if step.Profile.CanShell { // without one, only the provider itself writes there
			for _, dir := range state {
				p.Reserved = append(p.Reserved, under(files.Physical(dir), startupFiles)...)
			}
		}
	} else {
		p.Reach = []string{"."}
	}
	var gitSettings []string
	if !s.Enforced || len(own)+len(extra) > 0 {
		var err error
		if gitSettings, err = s.checkout.Settings(ctx); err != nil {
			return nil, err
		}
	}
	gitSettings = slices.DeleteFunc(gitSettings, func(path string) bool { return files.Within(path, s.Dir) })
	switch p.Reserved = append(p.Reserved, s.reserved(gitSettings)...); {
	case step.Decided:
		p.Reach, p.Reserved = nil, reachable(own, p.Reserved)
	case s.Enforced:
		p.Reserved = reachable(p.Writable, p.Reserved)
	}
	return p, nil
}

// reachable returns the parts of places that lie in a step's writable trees. A change to the rest is the user's.
func reachable(writable, places []string) (parts []string) {
	for _, place := range places {
		if withinAny(writable, place) || withinAny(writable, files.Physical(place)) {
			parts = append(parts, place)
		} else {
			parts = append(parts, slices.DeleteFunc(slices.Clone(writable), func(tree string) bool { return !files.Within(place, tree) })...)
		}
	}
	return parts
}

// extra returns the paths that the user added, made absolute.
func (s Site) extra(home string) (paths []string) {
	for _, path := range s.Writable {
		if rest, ok := strings.CutPrefix(path+"/", "~/"); ok {
			path = filepath.Join(home, rest)
		} else if path != "" && !filepath.IsAbs(path) {
			path = filepath.Join(s.Dir, path)
		}
		if filepath.IsAbs(path) {
			paths = append(paths, filepath.Clean(path))
		}
	}
	return paths
}

// inWorkspace sets a profile's scopes, and returns the least that the kernel can grant for them.
func (s Site) inWorkspace(p *Policy, profile permission.Profile, extra []string) (writable []string) {
	if profile.CanWrite {
		if p.Scopes = slices.Clone(profile.WriteScopes); p.Scopes == nil {
			p.Scopes = []string{"."}
		}
	}
	for i, scope := range p.Scopes {
		p.Scopes[i] = path.Clean(scope)
		place := filepath.Join(s.Dir, strings.TrimSuffix(scope, "/**"))
		switch plain := !strings.ContainsAny(strings.TrimSuffix(scope, "/**"), `*?[{\`); {
		case plain && files.Physical(place) != place: // a link leads out of the scope
		case plain && (isFolder(place) || strings.HasSuffix(scope, "/") || strings.HasSuffix(scope, "/**")):
			writable, p.folders = append(writable, place), append(p.folders, place)
		default: // a file, which tools replace by renaming, or a pattern
			for place = filepath.Dir(place); !isFolder(place) && place != s.Dir; {
				place = filepath.Dir(place)
			}
			reach, _ := s.scopeOf(place)
			writable, p.Reach = append(writable, place), append(p.Reach, reach)
		}
	}
	if profile.CanShell { // build output can appear anywhere
		writable, p.Reach = []string{s.Dir}, []string{"."}
		if profile.CanWrite && s.checkout.Root != "" {
			writable = append(writable, files.Physical(s.checkout.CommonDir))
		}
	}
	for _, place := range extra {
		if files.Within(files.Physical(place), s.Dir) {
			p.Scopes = append(p.Scopes, ".")
		} else if scope, ok := s.scopeOf(place); ok {
			p.Scopes = append(p.Scopes, scope)
		}
	}
	return writable
}

// scopeOf returns the glob for a path in the workspace.
func (s Site) scopeOf(place string) (scope string, ok bool) {
	rel, err := filepath.Rel(s.Dir, place)
	escape := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "{", `\{`, "}", `\}`)
	return escape.Replace(filepath.ToSlash(rel)), err == nil && filepath.IsLocal(rel)
}

// outside returns what is granted beside the workspace. None of it holds fleet's
// home, and no cache holds the workspace or a folder of programs.
func (s Site) outside(env, state, extra []string) (writable []string) {
	home := proc.Getenv(env, "HOME")
	var programs []string
	for _, dir := range filepath.SplitList(proc.Getenv(env, "PATH")) {
		if filepath.IsAbs(dir) {
			programs = append(programs, files.Physical(dir))
		}
	}
	caches := makeCaches(env, home, programs)
	all := slices.Concat(caches, state, extra, []string{s.Dir})
	grant := func(paths []string, holes ...string) {
		for _, path := range paths {
			// Inside another writable tree, a link may be an earlier step's doing.
			target := files.Physical(path)
			if !slices.ContainsFunc(all, func(dir string) bool {
				return dir != path && files.Within(dir, path) && target != filepath.Join(files.Physical(dir), path[len(dir):])
			}) {
				writable = append(writable, carve(target, holes)...)
			}
		}
	}
	grant(caches, slices.Concat(programs, []string{s.Home, s.Dir})...)
	grant(state, s.Home, s.Dir)
	for _, path := range extra {
		if !files.Exists(path) {
			_ = os.MkdirAll(path, 0o700) // the step reports what it cannot write
		}
	}
	grant(extra, append(under(files.Physical(home), agentFiles), s.Home)...)
	return writable
}
