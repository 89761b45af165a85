package cli

import (
	"github.com/fleet/fleet/internal/coordinator"
	"github.com/fleet/fleet/internal/tui"
)

// showSession gives the terminal to a session until the person leaves.
func (a *app) showSession(s *coordinator.Session) error {
	err := tui.Show(a.ctx, a.stdin, a.stdout, s)
	a.notef("To go on with this session: fleet --resume %s", s.Status().ID)
	return err
}

// pickSession has the person choose a session to resume, and returns its id.
func (a *app) pickSession(sessions []coordinator.Info) (string, error) {
	id, err := tui.Pick(a.ctx, a.stdin, a.stdout, sessions)
	if err == nil && id == "" {
		err = exitInterrupted
	}
	return id, err
}
