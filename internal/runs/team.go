package runs

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/fleet/fleet/internal/team"
)

// A Team says where the team's tiers are. Dir is "" if they are not to be had
// without a sync. The pin is zero for a folder that the settings name.
type Team struct {
	team.Pin
	Dir, MemberDir string
}

// ErrNoTeam says that the project names no team.
var ErrNoTeam = errors.New("this project has no .fleet/team.toml")

// TeamStore opens the store of the repository that the project's team.toml names.
func (h *Host) TeamStore() (*team.Store, error) {
	file, err := h.Catalog.TeamFile()
	if err != nil {
		return nil, err
	} else if file == nil {
		return nil, Usage(ErrNoTeam)
	}
	spec, err := team.Parse(file, h.Catalog.ProjectDir())
	if err != nil {
		return nil, err
	}
	return team.Open(h.Config.Home, h.Catalog.ProjectID(), spec, h.Env), nil
}

// UseTeam turns the team's tiers on, or takes up the copy that a sync has made.
func (h *Host) UseTeam() {
	h.Config.Team.Enabled = true
	h.openCatalog()
}

// teamAtHand finds the team's tiers without git or the network. It leaves the
// reporting of faults to a sync, which meets the same ones.
func (h *Host) teamAtHand() (t Team) {
	settings := h.Config.Team
	if settings.Dir != "" {
		t.Dir = h.absolute(settings.Dir)
	} else if store, err := h.TeamStore(); err == nil {
		if t.Pin, err = store.Pin(); err != nil {
			return Team{}
		} else if _, err := os.Stat(store.Dir(t.Commit)); err != nil {
			return Team{}
		}
		if t.Dir = store.Dir(t.Commit); store.Member != "" {
			t.MemberDir = filepath.Join(t.Dir, "members", store.Member)
		}
	}
	if settings.MemberDir != "" {
		t.MemberDir = h.absolute(settings.MemberDir)
	}
	return t
}

func (h *Host) absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(h.Dir, path)
}
