package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/runs"
	"github.com/fleet/fleet/internal/schedule"
)

// temporalProgram links Temporal's SDK, which would triple this one's start-up.
const temporalProgram = "fleet-temporal"

// A Service keeps runs and schedules in place of this computer.
type Service interface {
	runs.Remote
	// AddSchedule has a run that has not begun repeated. It reports false if the listing's id is taken.
	AddSchedule(l schedule.Listing, when schedule.Spec, r *runs.Run) (added bool, err error)
	Schedules() ([]schedule.Listing, error)
	// Schedule returns journal.ErrNoSchedule for an unknown id.
	Schedule(id string) (schedule.Listing, error)
	RemoveSchedule(id string) error
}

// A Dial connects a host to a Service.
type Dial func(context.Context, *runs.Host) (Service, error)

// heedTemporal gives a command to Temporal, if the settings say so and it can go there.
// What a session or the daemon starts stays here, since they read the local journal.
func (a *app) heedTemporal() (err error) {
	flagged := func(name string) bool {
		return slices.ContainsFunc(a.flags, func(f config.Flag) bool { return f.Setting.Flag == name })
	}
	portable := a.startsRun || a.isCommand("resume", "cancel", "approve", "reject", "runs", "show", "logs", "items", "tasks", "schedule")
	switch t := a.host.Config.Temporal; {
	case !t.On() && (a.dial == nil || t.Address != ""):
		return nil
	case !portable || a.launched != nil && a.dial == nil:
		// These would take "last" for another run than the person means.
		namesRun := a.launched == nil && a.isCommand("diff", "undo", "fork")
		if namesRun || flagged("temporal") && !a.isCommand("config", "diagnose") {
			return usagef("this command works only on this computer's runs, so it needs --temporal off; Temporal takes run, resume, approve, reject, cancel, runs, show, logs, items, tasks and schedule")
		}
		return nil
	case a.isCommand("show") && slices.Contains(a.words, "--html"):
		return usagef("--html needs the snapshots of a run on this computer, and so cannot show one on Temporal")
	case a.dial == nil:
		return a.handOver()
	}
	for _, name := range []string{"cli-path", "cli-url", "sandbox"} {
		if flagged(name) {
			return usagef("--%s is for this computer; on Temporal, each worker has its own setting", name)
		}
	}
	if a.service, err = a.dial(a.ctx, a.host); err == nil {
		a.host.Remote = a.service
	}
	return err
}

// handOver has the other program do this command line, and ends as it does.
func (a *app) handOver() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	program, err := exec.LookPath(filepath.Join(filepath.Dir(self), temporalProgram))
	if err != nil {
		if program, err = exec.LookPath(temporalProgram); err != nil {
			return usagef("Temporal needs the program %s, beside fleet or on PATH; --temporal off stays on this computer", temporalProgram)
		}
	}
	cmd := exec.CommandContext(a.ctx, program, a.args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = a.stdin, a.stdout, a.stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	if err = cmd.Run(); cmd.ProcessState != nil && cmd.ProcessState.Exited() {
		return exitCode(cmd.ProcessState.ExitCode())
	}
	return errors.Join(fmt.Errorf("%s did not finish", program), err)
}
