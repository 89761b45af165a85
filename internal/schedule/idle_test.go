package schedule

import (
	"strings"
	"testing"
	"time"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/journal"
)

func TestAnIdleDaemonSleepsUntilTheBell(t *testing.T) {
	inWorld(t, func(w *world) {
		bell := make(chan struct{}, 1)
		w.Bell, w.Doze = bell, time.Hour
		w.Holds = func(string) ([]machine.Hold, error) { return []machine.Hold{machine.Question}, nil }
		w.work = func(r *journal.Run) { w.stop(r, machine.Waiting, string(machine.Question)) }
		stop := w.serve()
		w.add("first", "10m", "UTC", journal.Terms{})
		time.Sleep(11 * time.Minute)
		w.expect("first", 0, 0, 0)
		bell <- struct{}{}
		time.Sleep(10 * time.Minute)
		w.expect("first", 2, 0, 0)
		w.add("second", "1s", "UTC", journal.Terms{}) // runs that are left to a person do not keep it awake
		time.Sleep(time.Minute)
		w.expect("second", 0, 0, 0)
		stop()
	})
}

func TestRunsThatWaitDoNotPileUp(t *testing.T) {
	inWorld(t, func(w *world) {
		w.Holds = func(string) ([]machine.Hold, error) { return []machine.Hold{machine.Question}, nil }
		w.work = func(r *journal.Run) { w.stop(r, machine.Waiting, string(machine.Question)) }
		w.add("s", "1s", "UTC", journal.Terms{})
		w.serveFor((maxUnended + 5) * time.Second)
		if w.expect("s", maxUnended, 5, 0); !strings.Contains(w.listing("s").Recent[0].Message, "have not ended") {
			w.Errorf("it is listed as %+v", w.listing("s").Recent[0])
		}
		w.stop(w.runs("s")[0], machine.Succeeded, "")
		w.serveFor(2 * time.Second)
		w.expect("s", maxUnended+1, 6, 0)
	})
}
