package cli

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/ops/setup"
)

type initCmd struct {
	Ports []int `help:"Look for gateways only on these ports of 127.0.0.1, the main one's first."`
	Link  bool  `help:"Also link ~/.local/bin/fleet to this program."`
	Path  bool  `help:"As --link, and put that folder on PATH in your shell's start-up files."`
	consent
}

type initJSON struct {
	Config   string         `json:"config"`
	Created  bool           `json:"created"`
	Gateways []config.Agent `json:"gateways"`
	Link     string         `json:"link,omitempty"`
	Changed  []string       `json:"changed,omitempty"`
}

func (c *initCmd) Run(a *app) error {
	if slices.ContainsFunc(c.Ports, func(port int) bool { return port < 1 || port > 65535 }) {
		return usagef("--ports: each must be from 1 to 65535")
	}
	if c.Path {
		if err := c.ask(a, "add ~/.local/bin to PATH in ~/.bashrc, ~/.zshrc or ~/.profile"); err != nil {
			return err
		}
	}
	r := initJSON{Config: config.Path(a.host.Config.Home), Gateways: []config.Agent{}}
	if c.Link || c.Path {
		if err := c.link(&r); err != nil {
			return err
		}
	}
	if _, err := os.Lstat(r.Config); err != nil {
		s, err := setup.Detect(a.ctx, a.host, c.Ports)
		if err == nil {
			r.Created, err = s.Create(r.Config)
		}
		if err != nil {
			return err
		}
		r.Gateways = append(r.Gateways, (&config.Ops{Gateway: s.Gateway, Agents: s.Agents}).Standing()...)
	}
	return a.conclude(r, true, func() { r.print(a) })
}

func (c *initCmd) link(r *initJSON) error {
	home, err := os.UserHomeDir()
	if err != nil {
		return err
	}
	self, err := ownProgram()
	if err == nil {
		r.Link, err = setup.Link(home, self)
	}
	if err == nil && c.Path {
		r.Changed, err = setup.AddToPath(home)
	}
	return err
}

func (r *initJSON) print(a *app) {
	for _, g := range r.Gateways {
		a.printf("found a gateway on port %d, and named it %s", g.Port, g.Name)
	}
	switch {
	case !r.Created:
		a.printf("%s exists already, and is left as it is", r.Config)
	case len(r.Gateways) == 0:
		a.printf("wrote %s; no gateway answered, and workflows need none", r.Config)
	default:
		a.printf("wrote %s; `fleet audit` says which tokens to set", r.Config)
	}
	if r.Link != "" {
		a.printf("%s leads to this fleet", r.Link)
	}
	for _, path := range r.Changed {
		a.printf("%s now puts %s on PATH", path, filepath.Dir(r.Link))
	}
}

func ownProgram() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(self)
}
