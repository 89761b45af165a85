package runs

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"

	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/provider"
	"github.com/fleet/fleet/internal/provider/acp"
	"github.com/fleet/fleet/internal/provider/claude"
	"github.com/fleet/fleet/internal/provider/codex"
	"github.com/fleet/fleet/internal/provider/command"
	"github.com/fleet/fleet/internal/provider/copilot"
	"github.com/fleet/fleet/internal/provider/openclaw"
	"github.com/fleet/fleet/internal/suggest"
)

// builtinProviders need no configuration, as each is a type and a program too. They are looked for in this order.
var builtinProviders = []string{"copilot", "claude", "codex", "gemini"}

var errNoProvider = errors.New("no agent provider was found: put copilot, claude, codex or gemini on PATH, or set provider in config.json")

// findProvider returns a provider and its name. "" asks for the configured one, or else the first that is installed.
func findProvider(c *config.Config, name string) (provider.Provider, string, error) {
	if name = cmp.Or(name, c.Provider); name == "" {
		if name = installedProvider(c); name == "" {
			return nil, "", errNoProvider
		}
	}
	if gateway, is := gatewayNamed(c, name); is {
		return gateway, name, nil
	} else if err := checkListed(c, name); err != nil {
		return nil, name, err
	}
	kind, argv := providerCommand(c, name)
	open := map[string]func([]string) provider.Provider{
		"claude": claude.New, "codex": codex.New, "gemini": acp.Gemini, "acp": acp.New, "command": command.New,
		"copilot": func(argv []string) provider.Provider {
			return copilot.New(copilot.Params{Command: argv, URL: c.CLIURL})
		},
	}
	switch {
	case open[kind] == nil:
		return nil, name, fmt.Errorf(`the provider %q in config.json needs a "type", one of %s`, name, strings.Join(slices.Sorted(maps.Keys(open)), ", "))
	case len(argv) == 0:
		return nil, name, fmt.Errorf(`the provider %q in config.json needs a "command"`, name)
	case kind == "copilot" && c.CLIPath != "" && c.CLIURL != "":
		return nil, name, errors.New("--cli-path starts a Copilot CLI and --cli-url uses a running one: give only one of them")
	}
	return open[kind](argv), name, nil
}

// CheckProviderName refuses a name that no provider or standing agent has here.
func (h *Host) CheckProviderName(name string) error {
	if _, is := gatewayNamed(h.Config, name); is {
		return nil
	}
	return checkListed(h.Config, name)
}

func checkListed(c *config.Config, name string) error {
	names := providerNames(c)
	if slices.Contains(names, name) {
		return nil
	}
	for _, a := range c.Ops.Standing() {
		names = append(names, a.Name)
	}
	return fmt.Errorf("there is no provider %q%s", name, cmp.Or(suggest.Hint(name, names), suggest.Known(names)))
}

// gatewayPrefix goes before the name of a standing agent, as it must where a provider has that name too.
const gatewayPrefix = "gateway/"

// gatewayNamed returns the standing agent that a provider's name means, if it means one.
func gatewayNamed(c *config.Config, name string) (_ openclaw.Gateway, is bool) {
	agent, is := c.Ops.Agent(strings.TrimPrefix(name, gatewayPrefix))
	return openclaw.Gateway{Agent: agent}, is && name != "" && !slices.Contains(providerNames(c), name)
}

// installedProvider returns the first built-in provider whose program exists, or "".
func installedProvider(c *config.Config) string {
	if c.CLIPath != "" || c.CLIURL != "" {
		return "copilot"
	}
	for _, name := range builtinProviders {
		if _, argv := providerCommand(c, name); len(argv) > 0 {
			if _, err := exec.LookPath(argv[0]); err == nil {
				return name
			}
		}
	}
	return ""
}

// providerCommand returns a provider's type and what it runs, which is nil if it must be configured and is not.
func providerCommand(c *config.Config, name string) (kind string, argv []string) {
	entry := c.Providers[name]
	switch kind = cmp.Or(entry.Type, name); {
	case kind == "copilot" && c.CLIPath != "":
		return kind, []string{c.CLIPath}
	case len(entry.Command) == 0 && slices.Contains(builtinProviders, kind):
		return kind, []string{kind}
	}
	return kind, entry.Command
}

func providerNames(c *config.Config) []string {
	names := slices.AppendSeq(slices.Clone(builtinProviders), maps.Keys(c.Providers))
	slices.Sort(names)
	return slices.Compact(names)
}
