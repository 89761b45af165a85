package cli

import (
	"github.com/fleet/fleet/internal/coordinator"
	"github.com/fleet/fleet/internal/tui"
)

// showSession gives the terminal to a session until the person leaves.
func (a *app) showSession(s *coordinator.Session) error {
	err := tui.Show(a.ctx, a.stdin, a.stdout, s)
	if status := s.Status(); status.Opening != "" {
		a.notef("to go on: fleet --resume %s", status.ID)
	}
	return err
}

// pickSession has the person choose a session to resume, and returns its id, or "" for none.
func (a *app) pickSession(sessions []coordinator.Info) (string, error) {
	return tui.Pick(a.ctx, a.stdin, a.stdout, sessions)
}
