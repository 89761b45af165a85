package schedule

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/launch"
)

func TestOverlap(t *testing.T) {
	inWorld(t, func(w *world) {
		const takes = 2500 * time.Millisecond
		w.work = func(r *journal.Run) { time.Sleep(takes); w.stop(r, machine.Succeeded, "") }
		w.add("skip", "1s", "UTC", journal.Terms{})
		w.add("queue", "1s", "UTC", journal.Terms{Queue: true})
		w.serveFor(30 * time.Second)
		w.expect("skip", 10, 20, 0)
		w.expect("queue", 10, 30-10-maxQueued, 0)
		queued := w.runs("queue")
		for i, earlier := range queued[1:] {
			if queued[i].Started.Sub(earlier.Started) < takes || queued[i].Starter <= earlier.Starter {
				w.Errorf("%s did not wait its turn after %s", queued[i].Starter, earlier.Starter)
			}
		}
	})
}

func TestWhatHoldsUpTheNext(t *testing.T) {
	for hold, started := range map[machine.Hold]int{machine.Question: 3, machine.Budget: 3, machine.Login: 3, machine.Review: 3, machine.Quota: 1} {
		inWorld(t, func(w *world) {
			w.Poll = 5 * time.Second
			w.Holds = func(string) ([]machine.Hold, error) { return []machine.Hold{hold}, nil }
			w.work = func(r *journal.Run) {
				if time.Since(r.Started) > 0 {
					time.Sleep(time.Minute) // a wake that lasts across a fire
				}
				w.stop(r, machine.Waiting, string(hold))
			}
			w.add("s", "1m", "UTC", journal.Terms{})
			w.serveFor(3 * time.Minute)
			w.expect("s", started, 3-started, 0)
			if woken := len(w.wakes) > 0; woken != (hold == machine.Review || hold == machine.Quota) {
				w.Errorf("a run that waits for %s was woken %d times", hold, len(w.wakes))
			}
		})
	}
}

func TestCatchUp(t *testing.T) {
	inWorld(t, func(w *world) {
		w.add("once", "0 * * * *", "UTC", journal.Terms{CatchUp: true})
		w.add("none", "0 * * * *", "UTC", journal.Terms{})
		w.add("interval", "1s", "UTC", journal.Terms{CatchUp: true})
		time.Sleep(100*time.Hour + 30*time.Minute)
		w.serveFor(0)
		w.expect("once", 1, 0, 99)
		w.expect("none", 0, 0, 100)
		w.expect("interval", 1, 0, 100*3600+30*60-1)
		if next := w.listing("none").Next; time.Until(next) != 30*time.Minute {
			w.Errorf("the next fire is at %v", next)
		}
	})
}

func TestASecondDaemonStandsBy(t *testing.T) {
	inWorld(t, func(w *world) {
		w.add("s", "5s", "UTC", journal.Terms{})
		stopFirst, stopSecond := w.serve(), w.serve()
		time.Sleep(22 * time.Second)
		stopFirst()
		time.Sleep(20 * time.Second)
		running := DaemonRunning(w.Home)
		stopSecond()
		if w.expect("s", 8, 0, 0); !running || DaemonRunning(w.Home) {
			w.Error("DaemonRunning is wrong")
		}
	})
}

// TestADaemonDiesInALaunch has the dead daemon's process begin its run never, before the next
// daemon looks, and just before that one's own process would.
func TestADaemonDiesInALaunch(t *testing.T) {
	for _, orphanTakes := range []time.Duration{0, 2 * time.Second, 4 * time.Second} {
		inWorld(t, func(w *world) {
			w.add("s", "1m", "UTC", journal.Terms{})
			time.Sleep(time.Minute)
			w.Start = func(call launch.Call, starter string) error {
				if time.Sleep(max(orphanTakes, time.Second)); orphanTakes == 0 {
					return errors.New("it died too")
				}
				return w.start(call, starter)
			}
			w.serveFor(0)
			time.Sleep(3 * time.Second)
			w.Start = func(call launch.Call, starter string) error {
				time.Sleep(2 * time.Second)
				return w.start(call, starter)
			}
			w.serveFor(10 * time.Second)
			w.expect("s", 1, 0, 0)
		})
	}
}

func TestALaunchThatIsKilled(t *testing.T) {
	for kills, want := range map[int]journal.Outcome{maxKills - 1: journal.Started, maxKills: journal.Refused} {
		inWorld(t, func(w *world) {
			w.Start = func(call launch.Call, starter string) error {
				if kills--; kills >= 0 {
					return &launch.Error{Code: -1}
				}
				return w.start(call, starter)
			}
			w.add("s", "10s", "UTC", journal.Terms{})
			w.serveFor(15 * time.Second)
			if got := w.listing("s").Last.Outcome; got != want {
				w.Errorf("the fire is %s, want %s", got, want)
			}
		})
	}
}

func TestARunThatAlwaysDies(t *testing.T) {
	inWorld(t, func(w *world) {
		w.Poll = 10 * time.Second
		w.work = func(*journal.Run) { time.Sleep(time.Second) }
		w.check(w.start(launch.Call{Words: []string{"run"}}, "someone/else"))
		w.add("s", "1h", "UTC", journal.Terms{})
		time.Sleep(time.Hour)
		for range 5 { // the count outlasts a daemon
			w.serveFor(10 * time.Minute)
		}
		var pauses []int
		for i, at := range w.wakes[1:] {
			pauses = append(pauses, int(at.Sub(w.wakes[i]).Seconds()))
		}
		if want := []int{10, 20, 40, 80, 160, 300, 300}; !slices.Equal(pauses, want) {
			w.Errorf("the pauses were %v, want %v", pauses, want)
		}
		if last := w.listing("s").Last; last.Status != machine.Stopped || !strings.Contains(last.Message, "left after 8 wakes") {
			w.Errorf("it is listed as %+v", last)
		}
		w.serveFor(10 * time.Minute)
		w.expect("s", 2, 0, 0)
	})
}

func TestARunFromTheDashboardIsWoken(t *testing.T) {
	inWorld(t, func(w *world) {
		w.work = func(r *journal.Run) {
			if time.Since(r.Started) > 0 {
				w.stop(r, machine.Succeeded, "")
			}
		}
		w.check(w.start(launch.Call{Words: []string{"run"}}, ServedPrefix+"web"))
		time.Sleep(time.Second)
		if w.serveFor(time.Minute); len(w.wakes) != 1 {
			w.Errorf("it was woken %d times", len(w.wakes))
		}
	})
}

func TestHistoryIsBoundedAndGoesWithItsSchedule(t *testing.T) {
	inWorld(t, func(w *world) {
		w.add("s", "1s", "UTC", journal.Terms{})
		w.serveFor(25 * time.Second)
		if w.expect("s", 25, 0, 0); len(w.listing("s").Recent) != 20 {
			w.Errorf("%d fires are kept", len(w.listing("s").Recent))
		}
		w.check(w.Store.RemoveSchedule("s"))
		if w.add("s", "1s", "UTC", journal.Terms{}); w.listing("s").Last != nil {
			w.Error("a new schedule has an old one's fires")
		}
	})
}
