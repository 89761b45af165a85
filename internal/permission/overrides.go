package permission

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// MaxLevel is the highest privilege level.
const MaxLevel = 3

// Overrides change a profile. A nil field changes nothing. The two shorthands
// apply first, so that the other fields can adjust them.
type Overrides struct {
	// PrivilegeLevel is 0 to only read, 1 to write too, 2 for a shell too, and 3 to start agents too.
	PrivilegeLevel *int     `json:"privilegeLevel,omitempty"`
	FullTrust      *bool    `json:"fullTrust,omitempty"`
	CanWrite       *bool    `json:"canWrite,omitempty"`
	CanShell       *bool    `json:"canShell,omitempty"`
	CanMeta        *bool    `json:"canMeta,omitempty"`
	WriteScopes    []string `json:"writeScopes,omitzero"` // empty but not nil: nowhere
}

// Check reports a value that no profile could take.
func (o Overrides) Check() error {
	if level := o.PrivilegeLevel; level != nil && (*level < 0 || *level > MaxLevel) {
		return fmt.Errorf("privilegeLevel: %d is not from 0 to %d", *level, MaxLevel)
	}
	for _, scope := range o.WriteScopes {
		if !filepath.IsLocal(scope) || !doublestar.ValidatePattern(scope) {
			return fmt.Errorf("writeScopes: %q is not a folder or glob inside the workspace", scope)
		}
	}
	return nil
}

// with lays o over p. The result may contradict itself until it is settled.
func (p Profile) with(o Overrides) Profile {
	if level := o.PrivilegeLevel; level != nil {
		p.CanWrite, p.CanShell, p.CanMeta = *level >= 1, *level >= 2, *level >= MaxLevel
	}
	if o.FullTrust != nil && *o.FullTrust {
		p = everything()
	}
	set := func(right, to *bool) {
		if to != nil {
			*right = *to
		}
	}
	set(&p.FullTrust, o.FullTrust)
	set(&p.CanWrite, o.CanWrite)
	set(&p.CanShell, o.CanShell)
	set(&p.CanMeta, o.CanMeta)
	if o.WriteScopes != nil {
		p.WriteScopes = o.WriteScopes
	}
	return p
}

func everything() Profile { return Profile{CanWrite: true, CanShell: true, CanMeta: true} }

func (p Profile) settled() Profile {
	if !p.CanWrite || p.WriteScopes != nil && len(p.WriteScopes) == 0 {
		p.CanWrite, p.WriteScopes = false, nil
	}
	p.FullTrust = p.FullTrust && p.CanWrite && p.CanShell && p.CanMeta && p.WriteScopes == nil
	return p
}

// beyond names the rights that p has and base lacks. Both must be settled.
func (p Profile) beyond(base Profile) (gains []string) {
	gain := func(name string, has, had bool) {
		if has && !had {
			gains = append(gains, name)
		}
	}
	gain("canWrite", p.CanWrite, base.CanWrite)
	gain("canShell", p.CanShell, base.CanShell)
	gain("canMeta", p.CanMeta, base.CanMeta)
	gain("fullTrust", p.FullTrust, base.FullTrust)
	if p.CanWrite && base.WriteScopes != nil {
		gain("writing in the whole workspace", p.WriteScopes == nil, base.covers("."))
		for _, scope := range p.WriteScopes {
			gain(fmt.Sprintf("writeScopes %q", scope), true, base.covers(scope))
		}
	}
	return gains
}

// covers reports whether a scope plainly lies within one of p's.
func (p Profile) covers(scope string) bool {
	inner := path.Clean(scope)
	return slices.ContainsFunc(p.WriteScopes, func(outer string) bool {
		outer = path.Clean(outer)
		return outer == "." || outer == inner || strings.HasPrefix(inner, strings.TrimSuffix(outer, "/**")+"/")
	})
}
