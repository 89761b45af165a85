package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/fleet/fleet/internal/ops/dispatch"
	"github.com/fleet/fleet/internal/progress"
	"github.com/fleet/fleet/internal/provider/openclaw"
)

// stopTimeout is how long a gateway has to answer that it has stopped.
const stopTimeout = 30 * time.Second

type killCmd struct {
	targetArg `embed:""`
	Force     bool `short:"f" help:"Tell a gateway to stop at once, without tidying up. Other agents always do."`
	consent   `embed:""`
}

type killed struct {
	Stopped      []dispatch.Step `json:"stopped"`
	Acknowledged *bool           `json:"acknowledged,omitempty"` // by a gateway
}

func (c *killCmd) Run(a *app) error {
	target, err := dispatch.Find(a.host, c.Target, c.Stage)
	if err != nil {
		return err
	}
	steps, err := target.Steps()
	if err != nil {
		return err
	} else if len(steps) == 0 && target.Gateway == nil {
		return usagef("%s is not at work in this project", c.Target)
	}
	action := "stop " + c.Target
	if len(steps) > 1 {
		action += " at " + progress.Count(len(steps), "task")
	}
	if err := c.ask(a, action); err != nil {
		return err
	}
	// The runs go first, or a gateway's last words would pass for a finished task.
	done, faults := killed{Stopped: []dispatch.Step{}}, []error(nil)
	for _, step := range steps {
		step, err := target.Stop(a.ctx, step, remarks{a, step.Run})
		if faults = append(faults, err); err == nil {
			done.Stopped = append(done.Stopped, step)
			a.notef("Stopped %s of run %s.", step.Stage, step.Run)
		}
	}
	if target.Gateway != nil {
		acknowledged, err := c.signal(a, target.Gateway)
		done.Acknowledged, faults = &acknowledged, append(faults, err)
	}
	if a.wantsJSON() {
		faults = append(faults, a.printJSON(done))
	}
	return errors.Join(faults...)
}

// signal tells a gateway to stop.
func (c *killCmd) signal(a *app, g *openclaw.Gateway) (acknowledged bool, _ error) {
	message := "[FLEET KILL] The operator is stopping this task. Leave your files in a safe state, do no more, and answer STOPPED."
	if c.Force {
		message = "[FLEET KILL FORCE] The operator is stopping this task. Do nothing more at all, and answer STOPPED."
	}
	ctx, cancel := context.WithTimeout(a.ctx, stopTimeout)
	defer cancel()
	reply, err := g.Send(ctx, message, func(string) {})
	if err != nil {
		return false, fmt.Errorf("the stop signal got no answer, and %s may still be at work: %w", g.Name, err)
	}
	if acknowledged = strings.Contains(strings.ToUpper(reply), "STOPPED"); acknowledged {
		a.notef("%s acknowledged the stop signal, in the session %s.", g.Name, g.Session())
	} else {
		a.notef("fleet: warning: %s got the stop signal but has not acknowledged it, and may still be at work; it said %.200q", g.Name, a.host.Redactor.String(reply))
	}
	return acknowledged, nil
}
