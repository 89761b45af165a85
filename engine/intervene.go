package engine

import (
	"sync"

	"github.com/fleet/fleet/engine/machine"
)

// maxSteers is how many messages may wait for one agent.
const maxSteers = 64

var halted = stoppage{Failure: machine.Failure{Reason: machine.ReasonRejected, Message: "a person stopped it", Final: true}}

// intervene sends a running agent a message, or stops a running step. The event
// is journalled only if it took effect, which is how its sender knows.
func (d *driver) intervene(e machine.Event) {
	for t, w := range d.watched {
		switch {
		case t.At != e.Address:
		case e.Kind == machine.Halted:
			d.apply(e)
			w.end(halted)
		case !w.waiting && t.tell(e.Result.Message):
			d.apply(e)
		}
	}
}

// An ear keeps a message from being accepted for an agent that has listened for the last time.
type ear struct {
	sync.Mutex
	closed bool
}

func (t *Task) tell(message string) (told bool) {
	t.ear.Lock()
	defer t.ear.Unlock()
	if told = !t.ear.closed && len(t.Steer) < cap(t.Steer); told {
		t.Steer <- message
	}
	return told
}

// LateSteer takes a message that a turn has left in Steer. Once there is none, no more are accepted.
func (t *Task) LateSteer() (message string, more bool) {
	t.ear.Lock()
	defer t.ear.Unlock()
	select {
	case message = <-t.Steer:
	default:
		t.ear.closed = true
	}
	return message, !t.ear.closed
}
