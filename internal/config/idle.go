package config

import (
	"cmp"
	"fmt"
)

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
