package cli

import (
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/coordinator"
	"github.com/fleet/fleet/internal/progress"
)

// doOnce does one input in a session, with its events as the progress, and prints what came of it.
func (a *app) doOnce(s *coordinator.Session, text string) error {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // a reader that goes away must not take the workers with it
	_, events, cancel := s.Subscribe()
	defer cancel()
	var shown sync.WaitGroup
	shown.Go(func() {
		var said string // before a tool call, and so not the reply
		for e := range events {
			switch e.Kind {
			case coordinator.Reply:
				said = e.Text + "\n"
			case coordinator.User:
				said = ""
			case coordinator.Output:
				a.printf("%s", e.Text)
			case coordinator.ToolCall:
				a.notef("%s> %s", said, e.Text)
				said = ""
			case coordinator.Notice, coordinator.WorkerChanged:
				a.notef("%s", e.Text)
			}
		}
	})
	o, err := s.Do(a.ctx, text)
	switch shown.Wait(); {
	case err != nil:
		return err
	case o.Data != nil && a.wantsJSON():
		return a.printJSON(o.Data)
	case o.Workers == nil:
		a.printText(o.Text)
		return nil
	case a.wantsJSON():
		err = a.printJSON(o)
	default:
		a.printOutcome(o)
	}
	if err != nil {
		return err
	}
	a.noteOutcome(o)
	return exitFor(o.Status)
}

func (a *app) printText(text string) {
	if text != "" {
		a.printf("%s", text)
	}
}

func (a *app) printOutcome(o coordinator.Outcome) {
	a.printText(o.Reply)
	if o.Reply == "" && len(o.Workers) == 1 && o.Workers[0].Status == machine.Succeeded {
		a.printText(o.Workers[0].Result)
		return
	}
	for _, w := range o.Workers {
		a.printf("\n%s: %s\n%s", w.Name, w.Status, w.Result)
	}
}

func (a *app) noteOutcome(o coordinator.Outcome) {
	a.notef("session %s: %s; %s", o.Session, o.Status, progress.Spend(o.Usage))
	if o.Message != "" {
		a.notef("  %s", o.Message)
	}
	for _, w := range o.Workers {
		if w.Status == machine.Waiting {
			a.notef("%s is waiting; `fleet show %s` says how to go on", w.Name, w.Run)
		}
	}
	if o.Status == machine.Stopped || o.Status == machine.Waiting && o.Message != "" {
		a.notef("to go on: fleet --resume %s", o.Session)
	}
}
