package runs

import (
	"os"

	"github.com/fleet/fleet/bundled"
	"github.com/fleet/fleet/definitions"
)

// CatalogTrusting returns the host's definitions under other trust than its own.
func (h *Host) CatalogTrusting(trust definitions.Trust) *definitions.Catalog {
	userHome, _ := os.UserHomeDir() // without one there are just no definitions there
	return definitions.Open(definitions.Options{
		Bundled: bundled.FS, FleetHome: h.Config.Home, UserHome: userHome, Dir: h.Dir,
		RepoRoot: h.checkout.Root, RepoID: h.checkout.CommonDir, Trust: trust,
	})
}

// CatalogForReview returns the definitions as if the project were trusted, for
// commands that only read them.
func (h *Host) CatalogForReview() *definitions.Catalog {
	return h.CatalogTrusting(definitions.Trust{Skills: new(true), Gates: new(true), Commands: new(true)})
}
