// Package definitions turns Markdown files into typed, positioned workflows,
// roles, skills, crews and gates, and decides which file a name means.
//
// It checks the shape of each file. It runs nothing, and leaves expressions,
// templates, output schemas and references between definitions to the planner.
// Definitions are shared between callers, who must not change them.
package definitions

import (
	"path"
	"path/filepath"
	"strings"
)

// A Kind says what a file defines.
type Kind string

// The kinds of file.
const (
	KindWorkflow Kind = "workflow"
	KindRole     Kind = "role"
	KindSkill    Kind = "skill"
	KindCrew     Kind = "crew"
	KindGate     Kind = "gate"
	KindIntake   Kind = "intake"
	KindPrompt   Kind = "prompt" // WORKFLOW/STAGE.prompt.md, a part of its workflow
	KindMCP      Kind = "mcp"    // a project's list of MCP servers, in another tool's format
	KindTeam     Kind = "team"   // .fleet/team.toml
)

// Kinds lists the kinds of Definition.
var Kinds = []Kind{KindWorkflow, KindRole, KindSkill, KindCrew, KindGate, KindIntake}

func (k Kind) suffix() string { return "." + string(k) + ".md" }

// Folder names the folder of a tier that holds the kind.
func (k Kind) Folder() string {
	if k == KindIntake {
		return string(k)
	}
	return string(k) + "s"
}

// A Tier says where a file came from.
type Tier string

// The tiers, lowest first. Direct stands apart: it marks a file named by its path.
const (
	Bundled    Tier = "bundled"
	User       Tier = "user"
	TeamMain   Tier = "team"
	TeamMember Tier = "member"
	Project    Tier = "project"
	Direct     Tier = "path"
)

// A File is the source of a definition. A run stores its Files; see Frozen.
type File struct {
	Kind    Kind   `json:"kind"`
	Name    string `json:"name"`
	Tier    Tier   `json:"tier"`
	Path    string `json:"path"` // as shown to the user
	Text    string `json:"text"` // with LF line ends and no byte-order mark
	Trusted bool   `json:"trusted"`

	index    *index
	warnings Problems
}

// Warnings returns the problems of the file that do not stop its use.
func (f *File) Warnings() Problems { return f.warnings }

// A Definition is a *Workflow, *Role, *Skill, *Crew, *Gate or *Intake.
type Definition interface {
	Source() *File
}

// skillFile is the name of the file that holds an Agent Skill, in a folder of its own.
const skillFile = "SKILL.md"

// Place returns the path, under the root of a tier, that a copy of a
// definition's file must have to be read as this one is.
func (f *File) Place() string {
	name := filepath.Base(f.Path)
	switch {
	case f.foreign() && f.Kind == KindSkill:
		name = path.Join(f.Name, skillFile)
	case f.foreign():
		name = f.Name + ".md"
	}
	return path.Join(f.Kind.Folder(), name)
}

// foreign reports whether the file is in another tool's format.
func (f *File) foreign() bool {
	return (f.Kind == KindRole || f.Kind == KindSkill) && !strings.HasSuffix(f.Path, f.Kind.suffix())
}

// stem is the name that the file's path gives it.
func (f *File) stem() string {
	dir, base := path.Split(filepath.ToSlash(f.Path))
	if base == skillFile {
		return path.Base(dir)
	}
	for _, suffix := range []string{f.Kind.suffix(), agentSuffix, ".md"} {
		if stem, ok := strings.CutSuffix(base, suffix); ok {
			return stem
		}
	}
	return base
}
