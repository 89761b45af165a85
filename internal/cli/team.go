package cli

import (
	"cmp"
	"fmt"
	"os"
	"time"

	"github.com/fleet/fleet/internal/progress"
	"github.com/fleet/fleet/internal/team"
)

// teamCmd needs no --team: naming it is enough.
type teamCmd struct {
	Sync    teamSyncCmd    `cmd:"" help:"Bring the copy of the team's definitions up to date."`
	Status  teamStatusCmd  `cmd:"" help:"Say which copy is in use, without the network."`
	Diff    teamDiffCmd    `cmd:"" help:"Show what a sync would change."`
	Publish teamPublishCmd `cmd:"" help:"Check a definition, and push it with what it needs to a new branch."`
}

type (
	teamSyncCmd    struct{}
	teamStatusCmd  struct{}
	teamDiffCmd    struct{}
	teamPublishCmd struct {
		Kind string `arg:"" help:"workflow, role, skill, crew, gate or intake."`
		Name string `arg:"" help:"The definition's name."`
	}
)

type teamJSON struct {
	team.Pin
	Member    string `json:"member"`
	Trusted   bool   `json:"trusted"`
	Reason    string `json:"reason,omitempty"` // why it is not trusted
	Dir       string `json:"dir"`
	MemberDir string `json:"memberDir"` // "" if there is no such folder
	Previous  string `json:"previous,omitempty"`
}

// teamStatus describes the tiers in use. Store is nil if the settings name a folder.
func (a *app) teamStatus(store *team.Store) (teamJSON, error) {
	status := teamJSON{Trusted: true, Dir: a.host.Team.Dir}
	if _, err := os.Stat(a.host.Team.MemberDir); err == nil {
		status.MemberDir = a.host.Team.MemberDir
	}
	if store == nil {
		return status, nil
	}
	pin, err := store.Pin()
	if is[*team.UntrustedError](err) {
		status.Trusted, status.Reason, err = false, err.Error(), nil
	}
	status.Pin, status.Member = pin, store.Member
	status.URL, status.Ref = store.URL, store.Ref
	return status, err
}

func (teamSyncCmd) Run(a *app) error {
	store, previous, err := a.syncTeam()
	if err != nil {
		return err
	}
	status, err := a.teamStatus(store)
	switch status.Previous = previous; {
	case err != nil:
		return err
	case a.wantsJSON():
		return a.printJSON(status)
	case previous == "" || previous == status.Commit:
		a.printf("up to date at %.12s", status.Commit)
	default:
		a.printf("updated from %.12s to %.12s", previous, status.Commit)
	}
	return nil
}

func (teamStatusCmd) Run(a *app) (err error) {
	var store *team.Store
	if err = a.checkTeamFolders(); err == nil && a.host.Config.Team.Dir == "" {
		store, err = a.host.TeamStore()
	}
	if err != nil {
		return err
	}
	a.host.UseTeam()
	s, err := a.teamStatus(store)
	if err != nil {
		return err
	} else if a.wantsJSON() {
		return a.printJSON(s)
	}
	if s.Member != "" && s.Dir != "" && s.MemberDir == "" {
		s.Member += " (the repository has no such member)"
	}
	var synced string
	if s.Commit != "" {
		synced = s.Synced.Local().Format(time.DateTime)
	}
	t := newTable(a.stdout)
	for _, row := range [][2]string{
		{"url", s.URL}, {"ref", s.Ref}, {"member", s.Member}, {"trusted", cmp.Or(s.Reason, "yes")}, {"root", s.Root}, {"commit", s.Commit},
		{"synced", synced}, {"last sync failed", s.Failure}, {"folder", s.Dir}, {"member's folder", s.MemberDir},
	} {
		if row[1] != "" {
			t.row(row[0], row[1])
		}
	}
	t.flush()
	return nil
}

func (teamDiffCmd) Run(a *app) error {
	store, err := a.teamStore()
	if err != nil {
		return err
	}
	if _, err := store.Pin(); err != nil { // with nothing to compare, this is a first use
		if _, _, err := a.syncTeam(); err != nil {
			return err
		}
	}
	diff, err := store.Diff(a.ctx)
	if err != nil {
		return err
	}
	if diff.Rewritten {
		a.notef("fleet: warning: the team's history was rewritten; to trust it, run `fleet team sync --trust-team`")
	}
	if a.wantsJSON() {
		return a.printJSON(diff)
	}
	if diff.Patch != "" {
		fmt.Fprintln(a.stdout, spelledOut(diff.Patch))
	}
	a.notef("a sync would change %s, from %.12s to %.12s", progress.Count(len(diff.Files), "file"), diff.From, diff.To)
	return nil
}

func (c *teamPublishCmd) Run(a *app) error {
	kind, err := parseKind(c.Kind)
	if err != nil {
		return err
	}
	store, _, err := a.syncTeam() // what the team has now decides what goes with it
	if err != nil {
		return err
	}
	params, err := a.planParamsFor(a.host.Catalog)
	if err != nil {
		return err
	}
	parcel, err := team.Gather(a.host.Catalog, kind, c.Name, params)
	if err != nil {
		return err
	}
	published, err := store.Publish(a.ctx, a.host.Team.Commit, parcel)
	switch {
	case err != nil:
		return err
	case a.wantsJSON():
		return a.printJSON(published)
	case published.Branch == "":
		a.printf("nothing to publish: the team already has this %s %q", kind, c.Name)
	case published.Pushed:
		a.printf("pushed the branch %s to %s; merge it to share:", published.Branch, store.URL)
	default:
		a.printf("the branch %s of %s was already pushed; merge it to share:", published.Branch, store.URL)
	}
	for _, f := range published.Files {
		a.printf("  %s (%s)", f.Path, f.Change)
	}
	return nil
}
