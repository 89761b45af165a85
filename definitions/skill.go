package definitions

import "sync"

// A Skill is a set of instructions to add to a role.
type Skill struct {
	File                       *File
	Name, Description, Version string
	Tags                       []string
	AllowOverride              bool
	Instructions               string
}

// Source returns the file that defines the skill.
func (s *Skill) Source() *File { return s.File }

var skillKeys = sync.OnceValue(func() table[Skill] {
	type S = Skill
	return table[S]{
		nameKey[S](),
		field("description", prose(), func(s *S) *string { return &s.Description }, "What the skill teaches."),
		field("version", prose(), func(s *S) *string { return &s.Version }, "The skill's version."),
		field("tags", words(), func(s *S) *[]string { return &s.Tags }, "Words to find it by."),
		field("allowOverride", boolean(), func(s *S) *bool { return &s.AllowOverride }, "Replace a bundled skill that several roles share, with no warning."),
	}
})

func (r *reader) skill() Definition {
	var only []string
	if r.file.foreign() {
		only = skillKeys().names()
	}
	head, body := r.document(only...)
	if head == nil {
		return nil
	}
	s := &Skill{File: r.file, Instructions: body.Value}
	skillKeys().fill(r, "a skill", head, s)
	s.Name = r.file.Name
	return s
}

// warnOfOverrides warns of each skill that replaces a bundled one which several bundled roles use.
func (c *Catalog) warnOfOverrides(skills []*entry) {
	bundled := map[string]bool{}
	for _, e := range skills {
		if e.file.Tier == Bundled {
			bundled[e.file.Name] = true
		}
	}
	for _, e := range skills {
		skill, ok := e.definition.(*Skill)
		if !ok || e.file.Tier == Bundled || skill.AllowOverride || !bundled[skill.Name] {
			continue
		}
		if users := c.bundledRolesUsing(skill.Name); users > 1 {
			e.problems.Warnf(e.file.pos(0), `this replaces the bundled skill %q, which %d bundled roles use; add "allowOverride: true" if that is meant`, skill.Name, users)
		}
	}
}

func (c *Catalog) bundledRolesUsing(skill string) (count int) {
	for _, e := range c.stacks[KindRole]().all().entries {
		if role, ok := e.definition.(*Role); ok && e.file.Tier == Bundled {
			for _, used := range role.Skills {
				if used.Value == skill {
					count++
					break
				}
			}
		}
	}
	return count
}
