package cli

import (
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/fleet/fleet/internal/coordinator"
)

// holdSession prints the events of a session that has no terminal, until fleet is interrupted.
func (a *app) holdSession(s *coordinator.Session, end func() error) error {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // a reader that goes away must not take the workers with it
	past, events, _ := s.Subscribe()                        // closing the session ends it
	a.notef("session %s is open until fleet is interrupted", s.Status().ID)
	var shown sync.WaitGroup
	shown.Go(func() {
		for _, e := range past {
			if !e.Time.Before(a.began) {
				a.printEvent(e)
			}
		}
		for e := range events {
			a.printEvent(e)
		}
	})
	<-a.ctx.Done()
	err := end()
	if shown.Wait(); s.Status().Opening != "" {
		a.notef("to go on: fleet --resume %s", s.Status().ID)
	}
	return err
}

func (a *app) printEvent(e coordinator.Event) {
	switch {
	case e.Kind == coordinator.Delta:
	case a.wantsJSON():
		_ = writeJSON(a.stdout, e, "") // as with text, the session outlasts its reader
	case e.Kind == coordinator.Reply || e.Kind == coordinator.Output:
		a.printf("%s", e.Text)
	case e.Text != "":
		a.notef("%s: %s", e.Kind, e.Text)
	}
}
