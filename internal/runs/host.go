// Package runs puts the parts together: it starts, resumes, steers and
// describes the runs of one user on this computer.
package runs

import (
	"cmp"
	"sync"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/proc"
	"github.com/fleet/fleet/internal/redact"
	"github.com/fleet/fleet/internal/workspace"
)

// A Host is fleet as seen from one folder, with one set of settings.
type Host struct {
	Config   *config.Config
	Env      []string
	Dir      string
	Catalog  *definitions.Catalog
	Team     Team
	Redactor *redact.Redactor
	// Starter is the journal.Header.Starter of its new runs.
	Starter string
	// Unsaved is the definitions.Options.Unsaved of the catalogs that it opens from now on.
	Unsaved map[string]string
	// Remote, if set, keeps its runs in place of the store.
	Remote Remote
	// Warn, if set, hears of faults that stop nothing.
	Warn func(text string)

	checkout workspace.Checkout
	mu       sync.Mutex
	store    *journal.Store
}

// NewHost returns the host of a folder, given as an absolute path without links.
func NewHost(c *config.Config, dir string, env []string) *Host {
	h := &Host{Config: c, Env: env, Dir: dir, Redactor: redact.New(env).With(append(c.Ops.Secrets(), c.TelegramSecret())), checkout: workspace.Find(dir)}
	h.openCatalog()
	return h
}

// Workspace returns where new runs work: in the project, else at the top of
// the checkout, else in the host's folder.
func (h *Host) Workspace() string { return cmp.Or(h.Catalog.ProjectDir(), h.checkout.Root, h.Dir) }

// Getenv returns a variable of the host's environment.
func (h *Host) Getenv(name string) string { return proc.Getenv(h.Env, name) }

// Store opens the journal on first use.
func (h *Host) Store() (_ *journal.Store, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.store == nil {
		h.store, err = journal.Open(h.Config.Home)
	}
	return h.store, err
}

// Close closes the journal, if it was opened.
func (h *Host) Close() error {
	if h.store == nil {
		return nil
	}
	return h.store.Close()
}

// PlanParams returns what workflows of a catalog are compiled against here.
func (h *Host) PlanParams(catalog *definitions.Catalog) (p plan.Params, err error) {
	p = plan.Params{Catalog: catalog, MaxDepth: h.Config.MaxDepth, Policy: h.Policy()}
	if h.Config.Crew != "" {
		p.Crew, err = catalog.Crew(h.Config.Crew)
	}
	return p, err
}
