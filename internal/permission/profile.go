// Package permission says what each type of agent may do, and decides its tool calls.
package permission

import "strings"

// A Profile is what an agent may do. The zero Profile may only read the workspace.
type Profile struct {
	CanWrite bool // use the edit tools
	CanShell bool // run commands
	CanMeta  bool // start other agents
	// WriteScopes are the folders or globs, relative to the workspace, that
	// CanWrite applies to. Nil is the whole workspace.
	WriteScopes []string
	// FullTrust lets the edit tools reach outside the workspace. It comes with all of the above.
	FullTrust bool
	// UnknownTools approves calls of a kind that fleet does not know.
	UnknownTools bool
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
	if p.FullTrust {
		rights = append(rights, "full trust")
	}
	if p.UnknownTools {
		rights = append(rights, "unknown tools")
	}
	if len(rights) == 1 {
		return "read only"
	}
	return strings.Join(rights, ", ")
}
