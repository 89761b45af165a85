// Package permission says what each type of agent may do, and decides its tool calls.
package permission

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A Profile is what an agent may do. The zero Profile may only read the workspace.
type Profile struct {
	CanWrite bool // use the edit tools
	CanShell bool // run commands
	CanMeta  bool // start other agents
	// WriteScopes are the folders or globs, relative to the workspace, that
	// CanWrite applies to. Nil is the whole workspace.
	WriteScopes []string
}

// For returns the profile of an agent type, and whether there is such a type.
func For(agentType string) (Profile, bool) {
	switch agentType {
	case "explorer", "reviewer":
		return Profile{}, true
	case "researcher":
		return Profile{CanWrite: true, WriteScopes: []string{".plans/", ".fleet/notes/"}}, true
	case "tester":
		return Profile{CanShell: true}, true
	case "coder", "general-purpose", "custom":
		return Profile{CanWrite: true, CanShell: true, CanMeta: true}, true
	}
	return Profile{}, false
}

// Overrides take rights away from a profile. A nil field changes nothing.
type Overrides struct {
	CanWrite, CanShell, CanMeta *bool
	WriteScopes                 []string // empty but not nil: nowhere
}

// Narrow applies o to p. It is an error, naming the field, if o would widen p.
func (p Profile) Narrow(o Overrides) (Profile, error) {
	if o.WriteScopes != nil {
		for _, scope := range o.WriteScopes {
			if err := p.checkScope(scope); err != nil {
				return Profile{}, fmt.Errorf("writeScopes: %w", err)
			}
		}
		p.WriteScopes = slices.Clone(o.WriteScopes)
	}
	for _, right := range []struct {
		field      string
		has, wants *bool
	}{{"canWrite", &p.CanWrite, o.CanWrite}, {"canShell", &p.CanShell, o.CanShell}, {"canMeta", &p.CanMeta, o.CanMeta}} {
		if right.wants == nil {
			continue
		}
		if *right.wants && !*right.has {
			return Profile{}, fmt.Errorf("%s: an override can only take rights away, and this agent does not have that one", right.field)
		}
		*right.has = *right.wants
	}
	if !p.CanWrite || p.WriteScopes != nil && len(p.WriteScopes) == 0 {
		p.CanWrite, p.WriteScopes = false, nil
	}
	return p, nil
}

func (p Profile) checkScope(scope string) error {
	if !filepath.IsLocal(scope) || !doublestar.ValidatePattern(scope) {
		return fmt.Errorf("%q is not a folder or glob inside the workspace", scope)
	}
	inner := path.Clean(scope)
	covers := func(outer string) bool {
		outer = path.Clean(outer)
		return outer == "." || outer == inner || strings.HasPrefix(inner, strings.TrimSuffix(outer, "/**")+"/")
	}
	if !p.CanWrite || p.WriteScopes != nil && !slices.ContainsFunc(p.WriteScopes, covers) {
		return fmt.Errorf("an override can only take rights away, and %q is beyond this agent's (%s)", scope, p)
	}
	return nil
}

// Writes reports whether the agent can change the tree, by any means.
func (p Profile) Writes() bool { return p.CanWrite || p.CanShell }

// String lists the profile's rights for people.
func (p Profile) String() string {
	rights := []string{"read"}
	if p.CanWrite && p.WriteScopes == nil {
		rights = append(rights, "write")
	} else if p.CanWrite {
		rights = append(rights, "write in "+strings.Join(p.WriteScopes, " and "))
	}
	if p.CanShell {
		rights = append(rights, "shell")
	}
	if p.CanMeta {
		rights = append(rights, "spawn")
	}
	if len(rights) == 1 {
		return "read only"
	}
	return strings.Join(rights, ", ")
}
