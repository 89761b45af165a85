package coordinator

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/fleet/fleet/engine/machine"
)

// An Outcome is what came of Do.
type Outcome struct {
	Session string `json:"session"`
	// Status is the worst of the turns' and the Workers'. A worker that was stopped on purpose does not count.
	Status  machine.Status `json:"status"`
	Reply   string         `json:"reply"`
	Message string         `json:"message,omitempty"` // why a turn did not succeed
	Workers []Worker       `json:"workers"`           // that were at work meanwhile, or wait
	Usage   machine.Usage  `json:"usage"`             // of the whole session

	// Text and Data are the output of a command that has only reported or set something.
	Text string `json:"-"`
	Data any    `json:"-"`
}

// Do takes one prompt or command, or for "" none, in a session that is open Once.
// It waits for all the work that is under way, and closes the session.
func (s *Session) Do(ctx context.Context, text string) (o Outcome, err error) {
	name, rest := CommandOf(text)
	own := ownCommandNamed(name)
	works := own == nil && !s.isFleets(name) || own != nil && own.works && !s.options.Look
	if works {
		s.carryOn()
	}
	var out output
	if name == "" {
		s.Submit(text)
	} else {
		s.tell(User, text)
		out, err = s.command(ctx, name, rest, io.Discard)
	}
	_, started := out.data.(startedWorker)
	started = started || len(s.workersThat(func(w *worker) bool { return w.drivers > 0 })) > 0
	var cutShort error
	if err == nil && (works || started) {
		cutShort = s.await(ctx, func() bool {
			return (!s.busy || s.parked) && !slices.ContainsFunc(s.workers, func(w *worker) bool { return w.busy })
		})
	}
	if err = cmp.Or(err, s.Close(), s.outcome.err); !works && !started {
		return Outcome{Session: s.ID, Status: machine.Succeeded, Text: s.safe(out.text), Data: out.data}, err
	}
	if text == "" {
		s.recallJob()
	}
	o = Outcome{Session: s.ID, Usage: s.usage(), Workers: s.workersThat(func(w *worker) bool { return w.recent || !w.ended() })}
	if s.parked {
		o.Usage.Add(s.outcome.usage)
	}
	if s.outcome.status == machine.Succeeded {
		o.Reply = s.safe(s.outcome.text)
	} else {
		o.Message = s.safe(s.outcome.text)
	}
	statuses := []machine.Status{s.outcome.status}
	if cutShort != nil {
		statuses = []machine.Status{machine.Stopped}
	}
	for _, w := range s.workersThat(func(w *worker) bool { return w.recent && !w.Dismissed || !w.ended() }) {
		statuses = append(statuses, w.Status)
	}
	o.Status = worst(statuses)
	return o, err
}

func worst(statuses []machine.Status) machine.Status {
	for _, status := range []machine.Status{machine.Stopped, machine.Failed, machine.Cancelled, machine.Waiting} {
		if slices.Contains(statuses, status) {
			return status
		}
	}
	return machine.Succeeded
}

// recallJob counts what the latest job had come to before the session was opened, so that resuming hides no failure.
func (s *Session) recallJob() {
	for _, w := range s.workers[s.Earlier:] {
		w.recent = true
	}
	if s.outcome.status == "" && s.Unfinished != "" {
		s.outcome = result{status: machine.Failed, text: s.Unfinished}
	}
}
