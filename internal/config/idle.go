package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fleet/fleet/internal/suggest"
)

// restraints are the keys of config.json that hold a run back. Passing over a misspelt one would lift a limit.
var restraints = []string{"budget", "sandbox", "permissions"}

// misspeltRestraint returns an error if a key that is not read lies in a restraint, or is close to one.
func misspeltRestraint(key string) error {
	top, _, _ := strings.Cut(key, ".")
	names := slices.Clone(restraints)
	for _, known := range Keys() {
		if section, _, _ := strings.Cut(known, "."); slices.Contains(restraints, section) {
			names = append(names, known)
		}
	}
	hint := suggest.Hint(key, names)
	switch {
	case slices.Contains(names, key):
		return fmt.Errorf("the key %q must be written as an object within an object", key)
	case hint != "" || slices.Contains(restraints, top):
		return fmt.Errorf("unknown key %q%s", key, hint)
	}
	return nil
}

// Idle describes the settings that are given and can have no effect on a run.
func (c *Config) Idle(env []string) []string {
	notes := c.Unread(env)
	if c.Team.Trust && !c.Team.Enabled {
		notes = append(notes, c.sources[&c.Team.Trust].Name+" has no effect without --team")
	}
	if cmp.Or(c.Providers[c.Provider].Type, c.Provider, "copilot") != "copilot" {
		for _, flag := range []*string{&c.CLIPath, &c.CLIURL} {
			if *flag != "" {
				notes = append(notes, fmt.Sprintf("%s is for Copilot, and has no effect on the provider %q", c.sources[flag].Name, c.Provider))
			}
		}
	}
	return notes
}
