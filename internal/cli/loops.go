package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/progress"
	"github.com/fleet/fleet/internal/runs"
)

type loopsCmd struct {
	List    loopsListCmd    `cmd:"" default:"1" help:"List the loops of every project that have not ended."`
	Stop    loopsStopCmd    `cmd:"" help:"End a loop and all of its processes."`
	StopAll loopsStopAllCmd `cmd:"" help:"End every loop, in every project."`
}

type loopListing struct {
	runs.Listing
	journal.Loop
}

func (a *app) loops() ([]*journal.Run, error) {
	store, err := a.host.Store()
	if err != nil {
		return nil, err
	}
	return store.Loops()
}

// withLoops acts on every loop, or says that there are none.
func (a *app) withLoops(act func([]*journal.Run) error) error {
	loops, err := a.loops()
	if err != nil {
		return err
	} else if len(loops) == 0 && !a.wantsJSON() {
		a.notef("there are no loops")
		return nil
	}
	return act(loops)
}

type loopsListCmd struct{}

func (loopsListCmd) Run(a *app) error { return a.withLoops(a.printLoops) }

func (a *app) printLoops(loops []*journal.Run) error {
	listings := make([]loopListing, len(loops))
	for i, r := range loops {
		listings[i] = loopListing{runs.ListingOf(r), *r.Loop}
		listings[i].Goal = a.host.Redactor.String(r.Loop.Goal)
	}
	if a.wantsJSON() {
		return a.printJSON(listings)
	}
	t := newTable(a.stdout)
	t.row("ID", "WORKFLOW", "STATUS", "EVERY", "STARTED", "WORKSPACE", "GOAL")
	for _, l := range listings {
		t.row(l.Run, l.Workflow, progress.Outcome(l.Status, l.Reason), cmp.Or(l.Interval, "-"), l.Started.Local().Format(time.DateTime), l.Workspace, cmp.Or(fmt.Sprintf("%.80s", l.Goal), "-"))
	}
	t.flush()
	return nil
}

type loopsStopCmd struct {
	ID string `arg:"" help:"A loop's id, or a unique prefix of one."`
}

func (c *loopsStopCmd) Run(a *app) error {
	loops, err := a.loops()
	if err != nil {
		return err
	}
	var named []*journal.Run
	for _, r := range loops {
		if c.ID != "" && strings.HasPrefix(r.ID, c.ID) {
			named = append(named, r)
		}
	}
	if len(named) != 1 {
		return usagef("%q is not the id of one loop that is going; `fleet loops` lists them", c.ID)
	}
	return a.stopLoops(named)
}

type loopsStopAllCmd struct{}

func (loopsStopAllCmd) Run(a *app) error { return a.withLoops(a.stopLoops) }

// stopLoops goes on past one that cannot be stopped.
func (a *app) stopLoops(loops []*journal.Run) (failures error) {
	for _, loop := range loops {
		r, err := a.host.Load(loop.ID)
		if err == nil && !r.Ended() {
			err = a.watch(r, func(w runs.Watcher) error { return r.Cancel(a.ctx, w) })
		}
		if err == nil {
			loop.Status, loop.Usage = r.Machine.Status, r.Machine.Usage
		}
		failures = errors.Join(failures, err)
	}
	return errors.Join(failures, a.printLoops(loops))
}
