package cli

import (
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/fleet/fleet/internal/progress"
	"github.com/fleet/fleet/internal/runs"
	"github.com/fleet/fleet/internal/team"
)

// oldCopy is the age from which a team's copy is remarked on.
const oldCopy = 7 * 24 * time.Hour

// runCommand runs a parsed command. Only those that read definitions depend on the team.
func (a *app) runCommand(command *kong.Context) error {
	name, _, _ := strings.Cut(command.Command(), " ")
	if slices.Contains([]string{"list", "check", "test", "graph", "new"}, name) {
		if err := a.joinTeam(); err != nil {
			return err
		}
	}
	defer a.noteSkipped()
	return command.Run(a)
}

// joinTeam sees that the catalog has the team's tiers, if they are on. It goes
// to the network only when there is no trusted copy.
func (a *app) joinTeam() error {
	if !a.host.Config.Team.Enabled {
		return nil
	}
	if err := a.checkTeamFolders(); err != nil {
		return err
	}
	if a.host.Team.Dir != "" {
		a.noteTeamCopy()
		return nil
	}
	_, _, err := a.syncTeam()
	if errors.Is(err, runs.ErrNoTeam) {
		a.notef("fleet: warning: the team tier is on, but %v", err)
		return nil
	}
	return err
}

func (a *app) checkTeamFolders() error {
	for _, dir := range []string{a.host.Config.Team.Dir, a.host.Config.Team.MemberDir} {
		if info, err := os.Stat(dir); dir != "" && (err != nil || !info.IsDir()) {
			return usagef("AGENTS_FLEET_TEAM_DIR and AGENTS_FLEET_TEAM_MEMBER_DIR must name folders, and %s is not one", dir)
		}
	}
	return nil
}

// teamStore opens the project's store, for a command that needs git.
func (a *app) teamStore() (*team.Store, error) {
	if dir := a.host.Config.Team.Dir; dir != "" {
		return nil, usagef("AGENTS_FLEET_TEAM_DIR puts %s in place of the team's repository; use git there, or unset it", dir)
	}
	return a.host.TeamStore()
}

// syncTeam syncs, puts the copy in the catalog, and returns the commit from before.
func (a *app) syncTeam() (store *team.Store, previous string, err error) {
	if store, err = a.teamStore(); err != nil {
		return nil, "", err
	}
	before, err := store.Sync(a.ctx, a.trustsTeam)
	a.host.UseTeam()
	if now := a.host.Team; err != nil && now.Dir != "" {
		a.notef("the team's copy from %s (%.12s) still serves", now.Synced.Local().Format(time.DateTime), now.Commit)
	} else if err == nil && before.Commit == "" {
		a.notef("trusted %s (%s), whose first commit is %.12s, and synced %.12s", now.URL, now.Ref, now.Root, now.Commit)
	}
	if is[*team.UntrustedError](err) {
		a.notef("fleet: %v", err)
		err = exitRefused
	}
	return store, before.Commit, err
}

func (a *app) trustsTeam(why *team.UntrustedError) bool {
	if a.host.Config.Team.Trust {
		if why.Known {
			a.notef("%s; --trust-team accepts it", why.Reason)
		}
		return true
	}
	if !a.interactive() {
		return false
	}
	a.notef("%s", why.Reason)
	answer, _ := a.readLine("Its definitions, now and as they change, can run commands and agents as you. Trust it? [y/N] ")
	return isYes(answer)
}

func (a *app) noteTeamCopy() {
	t := a.host.Team
	switch age := time.Since(t.Synced); {
	case t.Failure != "":
		a.notef("fleet: warning: using the team's copy from %s (%.12s), as the last sync failed: %s", t.Synced.Local().Format(time.DateTime), t.Commit, t.Failure)
	case t.Commit != "" && age > oldCopy:
		a.notef("fleet: warning: the team's copy is %s old; `fleet team sync` updates it", progress.Count(int(age.Hours()/24), "day"))
	}
}
