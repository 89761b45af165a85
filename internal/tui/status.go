package tui

import (
	"cmp"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/fleet/fleet/internal/coordinator"
	"github.com/fleet/fleet/internal/progress"
)

// statusLine says which session this is on the left, and how it stands on the right.
func (m *model) statusLine() string {
	s := m.status
	var chips []string
	if s.Stuck != "" {
		chips = append(chips, alarm.on(" STUCK "))
	}
	if n := len(m.card.open); n > 0 {
		chips = append(chips, request.on(" "+progress.Count(n, "question")+" "))
	}
	counted := func(n int, noun string) string {
		if n == 0 {
			return ""
		}
		return progress.Count(n, noun)
	}
	loops := m.workers.count(func(w coordinator.Worker) bool { return w.Loop && isLive(w) })
	workers := m.workers.count(func(w coordinator.Worker) bool { return !w.Loop && w.Active() })
	right := strings.Join(append(chips, dotted(counted(workers, "worker"), counted(loops, "loop"), progress.Cost(s.Usage))), " ")

	if m.leaving {
		right = ""
	}
	if m.flash != "" {
		return spread("  "+bold.on(m.flash), right+"  ", m.width)
	}
	name := clip(oneLine(cmp.Or(s.Name, s.ID)), 24)
	left := dotted(name, oneLine(s.Provider), oneLine(s.Model), oneLine(s.Effort), oneLine(s.Crew))
	if roomy := dotted(left, "? for keys"); ansi.StringWidth(roomy+right)+8 < m.width {
		left = roomy
	}
	return spread("  "+faint.on(left), right+"  ", m.width)
}
