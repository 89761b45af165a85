package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/fleet/fleet/internal/github"
	"github.com/fleet/fleet/internal/ops/update"
	"github.com/fleet/fleet/internal/version"
)

const updateTimeout = 15 * time.Minute

type updateCmd struct {
	Install bool `help:"Download it, verify its checksum, and replace this program and fleet-temporal."`
	consent
}

type updateJSON struct {
	Current   string   `json:"current"`
	Latest    string   `json:"latest"`
	Newer     bool     `json:"newer"`
	URL       string   `json:"url"`
	Installed []string `json:"installed,omitempty"`
}

func (c *updateCmd) Run(a *app) error {
	ctx, cancel := context.WithTimeout(a.ctx, updateTimeout)
	defer cancel()
	release, err := github.Caller{Env: a.host.Env, Dir: a.host.Dir, Tag: "update"}.LatestRelease(ctx, version.Repository)
	if err != nil {
		return fmt.Errorf("the latest release cannot be read: %w", err)
	}
	r := updateJSON{Current: version.String(), Latest: strings.TrimPrefix(release.Tag, "v"), URL: release.URL}
	if r.Newer, err = update.Newer(r.Latest, r.Current); err == nil && r.Newer && c.Install {
		r.Installed, err = c.install(a, release)
	}
	if err != nil {
		return err
	}
	return a.conclude(r, true, func() {
		switch {
		case r.Installed != nil:
			a.printf("installed fleet %s: %s", r.Latest, strings.Join(r.Installed, ", "))
		case r.Newer:
			a.printf("fleet %s is out, and this is %s; `fleet update --install` installs it\n%s", r.Latest, r.Current, r.URL)
		default:
			a.printf("fleet %s is up to date; the latest release is %s", r.Current, r.Latest)
		}
	})
}

func (c *updateCmd) install(a *app, release github.Release) ([]string, error) {
	self, err := ownProgram()
	if err == nil {
		err = c.ask(a, fmt.Sprintf("replace %s with the release %s", self, release.Tag))
	}
	if err != nil {
		return nil, err
	}
	return update.Install(release, self)
}
