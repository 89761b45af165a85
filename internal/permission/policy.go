package permission

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// AnyType is the key of the overrides that apply to every agent type.
const AnyType = "*"

// A Policy is what the user's settings say about permissions. The zero Policy
// gives each type its own profile, and lets overrides only narrow it.
type Policy struct {
	Types      map[string]Overrides `json:"types,omitempty"`      // by agent type, or AnyType
	Escalation bool                 `json:"escalation,omitempty"` // overrides may widen
	Bypass     Bypass               `json:"bypass,omitzero"`
}

// A Bypass lifts restrictions from a profile, whatever its overrides said.
type Bypass struct {
	Types   bool `json:"types,omitempty"`   // every agent has a coder's rights
	Unknown bool `json:"unknown,omitempty"` // calls of unknown kinds are approved
	// Providers are those whose agents have every call approved; "" is the run's own.
	Providers []string `json:"providers,omitempty"`
}

// Profile returns the profile of an agent type under the policy, and then under
// each of the overrides. The error judges only the last of these layers: it is
// invalid, or it widens those below without leave. That layer is then left out.
func (p Policy) Profile(agentType string, overrides ...Overrides) (Profile, error) {
	below, _ := For(agentType)
	profile := below.with(p.Types[AnyType]).with(p.Types[agentType])
	for _, o := range overrides {
		below, profile = profile, profile.with(o)
	}
	below, profile = below.settled(), profile.settled()
	if len(overrides) > 0 {
		last := overrides[len(overrides)-1]
		if err := last.Check(); err != nil {
			return below, err
		} else if len(last.WriteScopes) > 0 && !profile.CanWrite {
			return below, errors.New("writeScopes has no effect on an agent that cannot write; it needs canWrite")
		}
	}
	if gains := profile.beyond(below); gains != nil && !p.Escalation {
		return below, fmt.Errorf("it widens %q by %s, which needs --allow-privilege-escalation", below, strings.Join(gains, ", "))
	}
	return profile, nil
}

// Lift returns a profile with the bypasses applied. Provider is the name of the
// agent's, or nil if that is not known before it runs.
func (b Bypass) Lift(p Profile, provider *string) Profile {
	unchecked := provider != nil && slices.Contains(b.Providers, *provider)
	if (b.Types || unchecked) && !p.FullTrust {
		p = everything()
	}
	p.FullTrust, p.UnknownTools = p.FullTrust || unchecked, b.Unknown || unchecked
	return p
}
