package engine

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/fleet/fleet/engine/machine"
)

// How often one attempt is tried again, at no cost to its retries.
const (
	stallRetries     = 1
	rateLimitRetries = 12

	firstBackoff = 500 * time.Millisecond
	maxBackoff   = 5 * time.Minute
)

// backoff doubles with each try, give or take a quarter so that agents do not return in step.
func backoff(tries int) time.Duration {
	pause := min(firstBackoff<<min(tries, 20), maxBackoff)
	return pause*3/4 + rand.N(pause/2)
}

// weigh decides what follows a setback. Afterwards Hold says whether the step
// waits, and RetryAt when it starts again by itself, if it does.
func (o Outcome) weigh(t *Task, transientRetries int) Outcome {
	if o.Reason == machine.ReasonStalled && t.Step.Role != nil {
		o.Hold = machine.Stall
	}
	tries := t.Holds[o.Hold]
	switch {
	case o.Hold == "" || o.Hold == machine.Review, o.Hold == machine.Login && (!t.Once || o.Usage.InputTokens == 0):
		return o
	case t.Once && (o.Hold == machine.Stall || o.Hold == machine.Transient),
		o.Hold == machine.Stall && tries >= stallRetries,
		o.Hold == machine.Transient && tries >= transientRetries:
		o.Hold = ""
	case t.Once:
		o.Hold = machine.Uncertain
	case o.Hold == machine.RateLimit && tries >= rateLimitRetries*(1+t.Holds[machine.Quota]): // a resume gets as many again
		o.Hold = machine.Quota
	case o.Hold == machine.Budget, o.Hold == machine.Quota && o.RetryAt.IsZero():
	default:
		if soonest := time.Now().Add(backoff(tries)); o.RetryAt.Before(soonest) {
			o.RetryAt = soonest
		}
		o.Message += "; " + describeRetry(o.RetryAt)
		return o
	}
	o.RetryAt = time.Time{}
	return o
}

func describeRetry(at time.Time) string {
	if pause := time.Until(at); pause < time.Minute {
		return fmt.Sprint("trying again in ", pause.Round(100*time.Millisecond))
	}
	return "trying again at " + at.Local().Format("15:04 MST on Jan 2")
}

// schedule acts on what weigh decided.
func (d *driver) schedule(t *Task, o Outcome) {
	if o.Final || o.Hold == "" { // a breach or a timeout may have overruled a hold
		o.Hold, o.RetryAt = "", time.Time{}
	}
	if o.Hold == machine.Budget && o.Usage.CostUSD > 0 && d.overBudget(t) == "" {
		o.RetryAt = d.wall.now() // only its share was spent
	}
	if !o.RetryAt.IsZero() {
		d.releases[t.At] = o.RetryAt
	}
	if o.Hold == machine.RateLimit {
		d.pool.slow(t.seat.lane, o.RetryAt)
	}
	episode := machine.Address{Path: t.At.Path, Stage: t.At.Stage, Item: t.At.Item}
	switch {
	case o.OK() && o.Hold == "":
		delete(d.stuck, episode)
		d.pool.quicken(t.seat.lane)
	case o.Reason == machine.ReasonStalled && !d.stuck[episode] && !d.Watchdog.NoEscalation:
		d.stuck[episode] = true
		d.notice(Stuck, t.At, "is stuck, and may need a person")
	}
}

// park stops the run's clock while all that is left waits for its time.
func (d *driver) park(idle bool) {
	if idle == d.parked {
		return
	}
	d.clock.now()
	if d.parked, d.clock.paused = idle, idle; idle {
		d.notice(Parked, machine.Address{}, "")
	} else {
		d.notice(Unparked, machine.Address{}, "")
	}
}
