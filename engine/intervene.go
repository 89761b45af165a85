package engine

import "github.com/fleet/fleet/engine/machine"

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
		case len(t.Steer) < cap(t.Steer) && !w.waiting:
			d.apply(e)
			t.Steer <- e.Result.Message
		}
	}
}
