package cli

import (
	"io"
	"os"
	"path/filepath"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/lsp"
	"github.com/fleet/fleet/internal/runs"
)

type lspCmd struct{}

func (lspCmd) Run(a *app) error {
	stream := struct {
		io.Reader
		io.WriteCloser
	}{a.stdin, a.stdout}
	return lsp.Serve(a.ctx, stream, lsp.Params{Open: a.openProject, Copies: filepath.Join(a.host.Config.Home, "bundled")})
}

// openProject sees what check would see in a folder now, with the team's copy as it was last synced.
func (a *app) openProject(dir string, unsaved map[string]string) (*lsp.Project, error) {
	c, _, err := config.Load(a.flags, os.Getenv)
	if err != nil {
		return nil, err
	}
	there := &app{host: runs.NewHost(c, dir, a.host.Env)}
	there.host.Dir, there.host.Unsaved = there.host.Workspace(), unsaved
	catalog := there.host.CatalogForReview()
	params, err := there.planParamsFor(catalog)
	if err != nil {
		return nil, err
	}
	check := func(def definitions.Definition, err error) (definitions.Problems, error) {
		return loader(func() (definitions.Definition, error) { return def, err }).check(params)
	}
	return &lsp.Project{Dir: there.host.Dir, Catalog: catalog, Params: params, Check: check}, nil
}
