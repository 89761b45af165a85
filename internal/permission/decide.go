package permission

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A Kind is what a tool call does.
type Kind int

// The kinds of tool call. Unknown is the zero Kind, and is refused by default.
const (
	Unknown Kind = iota
	Read
	Write
	Shell
	Spawn
	MCP // a tool of a server that fleet gave the agent
)

// A Call is one use of a tool.
type Call struct {
	Kind Kind
	// Path is what a Read or Write touches, absolute or relative to the workspace.
	// It should not be cleaned: what ".." means depends on the links before it.
	Path string
}

// Decide returns nil to allow a call, or else the reason to give the model.
func (p Profile) Decide(workspace string, c Call) error {
	switch c.Kind {
	case Read:
		if p.CanShell { // a shell could read it anyway
			return nil
		}
		_, err := locate(workspace, c.Path, false)
		return err
	case Write:
		return p.decideWrite(workspace, c.Path)
	case Shell:
		return require(p.CanShell, "this agent may not run commands")
	case MCP:
		return nil
	case Spawn:
		return require(p.CanMeta, "this agent may not start other agents")
	}
	return require(p.UnknownTools, "this agent may not use this tool")
}

func require(allowed bool, reason string) error {
	if allowed {
		return nil
	}
	return errors.New(reason)
}

func (p Profile) decideWrite(workspace, name string) error {
	if !p.CanWrite {
		return errors.New("this agent may not write files")
	}
	targets, err := locate(workspace, name, p.FullTrust)
	if err != nil {
		return err
	}
	for _, target := range targets {
		if reserved(workspace, target) {
			return fmt.Errorf("%s belongs to git or to fleet's definitions, which no agent may write", name)
		}
		if p.WriteScopes != nil && !slices.ContainsFunc(p.WriteScopes, func(scope string) bool { return inScope(scope, target) }) {
			return fmt.Errorf("this agent may write only in %s, and %s is not there", strings.Join(p.WriteScopes, " and "), target)
		}
	}
	return nil
}

func inScope(scope, target string) bool {
	scope = path.Clean(scope)
	return scope == "." || doublestar.MatchUnvalidated(scope, target) || doublestar.MatchUnvalidated(scope+"/**", target)
}

// reserved reports whether target is in a .git, or in a .fleet but not its notes.
// Case is ignored, as some file systems ignore it.
func reserved(workspace, target string) bool {
	names := []string{target}
	for _, dir := range []string{".git", ".fleet"} { // either may be a link to another folder
		if home, err := locate(workspace, dir, false); err == nil {
			if rest, ok := strings.CutPrefix(target+"/", home[0]+"/"); ok {
				names = append(names, path.Join(dir, rest))
			}
		}
	}
	return slices.ContainsFunc(names, func(name string) bool {
		name = "/" + strings.ToLower(name) + "/"
		return strings.Contains(name, "/.git/") || strings.Count(name, "/.fleet/") > strings.Count(name, "/.fleet/notes/")
	})
}

// locate returns where name may really lead, as slash-separated paths relative
// to the workspace, or an error if it may lead outside and anywhere is false. There are
// two answers, because the system follows a link before "..", and many tools drop both first.
func locate(workspace, name string, anywhere bool) ([]string, error) {
	workspace, err := filepath.Abs(workspace)
	if err != nil {
		return nil, err
	}
	root, err := resolve(workspace)
	if err != nil {
		return nil, err
	}
	full := name
	if !filepath.IsAbs(name) {
		full = root + string(filepath.Separator) + name
	}
	var targets []string
	for _, reading := range []string{full, filepath.Clean(full)} {
		resolved, err := resolve(reading)
		if err != nil {
			return nil, err
		}
		target, err := filepath.Rel(root, resolved)
		if err != nil || !anywhere && !filepath.IsLocal(target) {
			return nil, fmt.Errorf("%s leads outside the workspace, %s", name, workspace)
		}
		targets = append(targets, filepath.ToSlash(target))
	}
	return targets, nil
}
