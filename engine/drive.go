package engine

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/value"
)

const (
	pollEvery = 100 * time.Millisecond
	// maxUncommitted bounds the memory of a long stretch of pure stages.
	maxUncommitted = 4096
)

var errCancelled = errors.New("the run was cancelled")

type driver struct {
	Params
	evaluator
	ctx  context.Context
	stop context.CancelCauseFunc

	commands    []machine.Command
	uncommitted []machine.Event
	pool        pool
	lines       map[string]*line           // by the Dir of their Space
	trials      map[machine.Address]string // the steps that follow tentative work, with the Dir of their Space
	wholeTrials bool                       // each lasts until its attempt ends, through any hold
	done        chan completion
	arrivals    chan *Task // those that await their turn
	printed     chan Notice
	watched     map[*Task]*watch
	clock       clock
	stuck       map[machine.Address]bool      // the episodes that have been escalated
	releases    map[machine.Address]time.Time // of holds that lift by themselves
	parked      bool
	expiries    map[machine.Address]time.Time // of held questions
	err         error                         // the first that the run cannot go on from
}

func newDriver(ctx context.Context, p Params, wall wallClock) *driver {
	p.MaxWorkers = cmp.Or(p.MaxWorkers, DefaultMaxWorkers)
	p.Watchdog = cmp.Or(p.Watchdog, &DefaultWatchdog)
	d := &driver{
		Params: p, pool: newPool(p.MaxWorkers, wall), done: make(chan completion), watched: map[*Task]*watch{},
		lines: map[string]*line{}, trials: map[machine.Address]string{}, arrivals: make(chan *Task), printed: make(chan Notice),
		clock: clock{elapsed: time.Duration(p.Machine.Elapsed) * time.Millisecond, read: wall.now(), wall: wall},
		stuck: map[machine.Address]bool{}, releases: map[machine.Address]time.Time{}, expiries: map[machine.Address]time.Time{},
	}
	d.ctx, d.stop = context.WithCancelCause(ctx)
	d.evaluator = evaluator{m: p.Machine, values: value.Decoder{Blobs: p.Journal}, wall: wall}
	return d
}

// Drive runs a machine until the run ends, waits for something, or ctx ends.
// It returns the run's status, with nothing left running and all committed.
// After an error the run is interrupted, and can be driven again from its journal.
func Drive(ctx context.Context, p Params) (machine.Status, error) {
	d := newDriver(ctx, p, nil)
	defer d.stop(nil)
	d.fact = func(s Space, name string) (string, error) {
		return p.Executor.Fact(context.WithoutCancel(ctx), s, name)
	}

	if p.Machine.Root() == nil {
		d.begin()
	} else if p.Machine.Status == machine.Running {
		d.resume()
	}
	d.loop()
	if errors.Is(context.Cause(d.ctx), errCancelled) && d.Machine.Status == machine.Running {
		d.apply(machine.Event{Kind: machine.Cancel})
	}
	d.commit()

	switch {
	case d.err != nil:
		return machine.Stopped, d.err
	case d.Machine.Status != machine.Running:
		return d.Machine.Status, nil
	case d.ctx.Err() != nil:
		return machine.Stopped, nil
	}
	return machine.Waiting, nil
}

func (d *driver) loop() {
	ticker := time.NewTicker(pollEvery)
	defer ticker.Stop()
	for {
		for len(d.commands) > 0 && d.ctx.Err() == nil {
			command := d.commands[0]
			d.commands = d.commands[1:]
			d.obey(command)
			if len(d.uncommitted) >= maxUncommitted {
				d.commit()
				d.poll()
			}
		}
		admitted := d.admit()
		idle := len(d.watched)+len(admitted) == 0
		if idle && (d.ctx.Err() != nil || len(d.releases) == 0 && d.pool.empty()) {
			return
		}
		d.commit()
		d.park(idle)
		d.launch(admitted)
		d.await(ticker.C)
	}
}

// await blocks until something happens, then takes in all that has, so that
// one commit serves many results.
func (d *driver) await(tick <-chan time.Time) {
	select {
	case <-tick:
		d.patrol()
		d.poll()
	case c := <-d.done:
		d.complete(c)
	case t := <-d.arrivals:
		d.arrive(t)
	case n := <-d.printed:
		d.notice(n.Kind, n.At, n.Message)
	}
	for len(d.watched) > 0 {
		select {
		case c := <-d.done:
			d.complete(c)
		default:
			return
		}
	}
}

func (d *driver) apply(e machine.Event) {
	if d.err != nil {
		return
	}
	e.Time, e.Elapsed = d.wall.now().UnixMilli(), d.clock.now().Milliseconds()
	if d.Observe != nil {
		d.Observe(e)
	}
	commands, err := d.Machine.Apply(e)
	if d.check(err) {
		d.commands = append(d.commands, commands...)
		d.uncommitted = append(d.uncommitted, e)
	}
}

func (d *driver) commit() {
	if len(d.uncommitted) > 0 && d.err == nil {
		d.check(d.Journal.Commit(d.uncommitted))
		d.uncommitted = d.uncommitted[:0]
	}
}

// check stops the run on an error that is not the workflow's own.
func (d *driver) check(err error) (ok bool) {
	if err != nil && d.err == nil {
		d.err = err
		d.stop(err)
	}
	return err == nil
}

func (d *driver) notice(kind NoticeKind, at machine.Address, message string) {
	if d.Notice != nil {
		d.Notice(Notice{kind, at, message})
	}
}

func (d *driver) encode(data any) value.Value {
	v, err := value.Encode(d.Journal, data)
	d.check(err)
	return v
}
