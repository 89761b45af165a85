// Package channel steers a session from afar. It holds what the inbox, the outbox
// and Telegram share: their interface, and the rules for what may be asked remotely.
package channel

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/internal/coordinator"
)

// A Session is what channels steer: a coordinator.Session, or a daemon's Served runs.
type Session interface {
	Subscribe() (past []coordinator.Event, events <-chan coordinator.Event, cancel func())
	Questions() []coordinator.Question
	Answer(id string, a coordinator.Answer) error
	Submit(text string)
	Workflow(command string) (*definitions.Workflow, error)
	Close() error
}

// A Channel carries requests to a session, and its events away.
type Channel interface {
	// Listen takes requests until ctx ends.
	Listen(ctx context.Context, s Session)
	// Tell is given each event, in order. It does not wait for the network.
	Tell(e coordinator.Event)
	// Close follows the last event.
	Close() error
}

// Attach joins channels to a session. Detach closes the session, after the last
// request and before the last event, and then the channels.
func Attach(s Session, channels []Channel) (detach func() error) {
	var listening, telling sync.WaitGroup
	_, events, _ := s.Subscribe() // closing the session ends it
	ctx, stop := context.WithCancel(context.Background())
	for _, c := range channels {
		listening.Go(func() { c.Listen(ctx, s) })
	}
	tell := func(e coordinator.Event) {
		for _, c := range channels {
			c.Tell(e)
		}
	}
	telling.Go(func() {
		told := map[string]bool{}
		for _, q := range s.Questions() { // of a session that is resumed
			told[q.ID] = true
			tell(coordinator.Event{Kind: coordinator.QuestionOpened, Time: time.Now(), Text: q.Text, Question: &q})
		}
		for e := range events {
			if e.Kind != coordinator.QuestionOpened || !told[e.Question.ID] {
				tell(e)
			}
		}
	})
	return func() error {
		stop()
		listening.Wait()
		err := s.Close()
		telling.Wait()
		return errors.Join(err, CloseAll(channels))
	}
}

// CloseAll closes channels.
func CloseAll(channels []Channel) (err error) {
	for _, c := range channels {
		err = errors.Join(err, c.Close())
	}
	return err
}
