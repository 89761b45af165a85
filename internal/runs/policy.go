package runs

import (
	"cmp"

	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/permission"
)

// Policy returns what the host's settings say about agents' permissions.
func (h *Host) Policy() permission.Policy {
	posture := h.Config.Posture()
	p := permission.Policy{Types: h.Config.Permissions}
	p.Bypass.Types, p.Bypass.Unknown = posture.Bypasses[config.Sec4].Active, posture.Bypasses[config.SecR32].Active
	p.Escalation = posture.Escalation.Active || p.Bypass.Types
	if !posture.Bypasses[config.Sec2].Active {
		return p
	}
	usual, _ := h.DefaultProvider() // with none, no agent starts
	for _, name := range providerNames(h.Config) {
		if cmp.Or(h.Config.Providers[name].Type, name) == "claude" {
			if p.Bypass.Providers = append(p.Bypass.Providers, name); name == usual {
				p.Bypass.Providers = append(p.Bypass.Providers, "")
			}
		}
	}
	return p
}

// DefaultProvider names the provider of agents whose stage and role name none.
func (h *Host) DefaultProvider() (string, error) {
	_, name, err := findProvider(h.Config, "")
	return name, err
}

// A ProviderProgram is the program that a provider starts.
type ProviderProgram struct{ Name, Program string }

// ProviderPrograms lists the providers that start a program, whether or not it is installed.
func (h *Host) ProviderPrograms() (programs []ProviderProgram) {
	for _, name := range providerNames(h.Config) {
		if kind, argv := providerCommand(h.Config, name); len(argv) > 0 && (kind != "copilot" || h.Config.CLIURL == "") {
			programs = append(programs, ProviderProgram{name, argv[0]})
		}
	}
	return programs
}
