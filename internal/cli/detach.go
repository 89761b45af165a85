package cli

import "github.com/fleet/fleet/internal/launch"

func (a *app) detaches() bool { return a.host.Config.Detach && a.launched == nil }

// detach has another process do this command, and prints the id of its run.
func (a *app) detach() error {
	started, err := launch.Call{Words: a.args}.Start(a.host.Config.Home, "")
	if err != nil {
		return err
	}
	a.notef("to follow it: fleet logs %s -f", started.Run)
	if a.wantsJSON() {
		return a.printJSON(struct {
			Run string `json:"run"`
		}{started.Run})
	}
	a.printf("%s", started.Run)
	return nil
}
