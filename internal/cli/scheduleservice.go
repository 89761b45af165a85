package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/launch"
	"github.com/fleet/fleet/internal/schedule"
)

// serveSchedules is the daemon's service that fires schedules and wakes runs.
func (a *app) serveSchedules(ctx context.Context) error {
	store, err := a.host.Store()
	if err != nil {
		return err
	}
	bell, stop, err := store.Listen()
	if err != nil {
		a.notef("fleet: warning: changes to the schedules cannot be watched, so they are looked for each second: %v", err)
	} else {
		defer func() { _ = stop() }()
	}
	return schedule.Serve(ctx, schedule.Params{
		Home: a.host.Config.Home, Store: store, Start: a.startUnattended, Holds: a.holdsOf,
		Poll: time.Second, Bell: bell, Doze: 30 * time.Second, Grace: 5 * time.Second,
		Log: func(format string, args ...any) {
			a.notef("%s %s", time.Now().Format(time.DateTime), fmt.Sprintf(format, args...))
		},
	})
}

func (a *app) startUnattended(call launch.Call, starter string) error {
	if _, err := os.Stat(call.Dir); err != nil { // starting would blame the program
		return fmt.Errorf("its folder is gone: %w", err)
	}
	home := a.host.Config.Home
	call.Env = slices.Concat(a.host.Env, []string{"FLEET_HOME=" + home}) // which may have been relative
	_, err := call.Start(home, starter)
	return err
}

func (a *app) holdsOf(run string) (holds []machine.Hold, err error) {
	r, err := a.host.Load(run)
	if err != nil {
		return nil, err
	}
	for _, held := range r.Machine.Steps(machine.StepHeld) {
		holds = append(holds, held.Step.Hold)
	}
	return holds, nil
}
