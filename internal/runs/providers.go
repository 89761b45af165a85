package runs

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"slices"

	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/provider"
	"github.com/fleet/fleet/internal/provider/claude"
	"github.com/fleet/fleet/internal/provider/command"
	"github.com/fleet/fleet/internal/suggest"
)

// findProvider returns a provider by name; "" is the configured one, or else one on PATH.
func findProvider(c *config.Config, name string) (provider.Provider, error) {
	if name = cmp.Or(name, c.Provider); name == "" {
		if _, err := exec.LookPath("claude"); err != nil && c.Providers["claude"].Type == "" {
			return nil, errors.New("no agent provider was found: install Claude Code, or set provider in config.json")
		}
		name = "claude"
	}
	entry, ok := c.Providers[name]
	if !ok && name != "claude" {
		return nil, fmt.Errorf("there is no provider %q%s", name, suggest.Hint(name, slices.AppendSeq([]string{"claude"}, maps.Keys(c.Providers))))
	}
	switch kind := cmp.Or(entry.Type, name); {
	case kind == "claude" && len(entry.Command) == 0:
		return claude.New([]string{"claude"}), nil
	case kind == "claude":
		return claude.New(entry.Command), nil
	case kind == "command" && len(entry.Command) > 0:
		return command.New(entry.Command), nil
	}
	return nil, fmt.Errorf(`the provider %q in config.json needs "type": "claude", or "type": "command" and a "command"`, name)
}
