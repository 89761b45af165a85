// Package score judges how reliable agents are from the work that they have done.
package score

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/ops/ledger"
)

const week = 168 // hours

// An Agent is the record of one agent.
type Agent struct {
	Name     string          `json:"agent"`
	Score    *float64        `json:"score"` // from 0 to 1; nil until a task counts
	Tasks    int             `json:"tasks"` // those that count
	ByType   map[string]Type `json:"by_type"`
	Minutes  *float64        `json:"avg_min"`
	Speed    float64         `json:"speed"`
	Trend    string          `json:"trend"` // up, down, stable or new
	InConfig bool            `json:"in_config"`
}

// A Type is an agent's record at one type of task.
type Type struct {
	Score    float64        `json:"score"`
	Count    int            `json:"count"`
	Outcomes map[string]int `json:"outcomes"`
}

// Agents scores the configured agents and all others that have entries, the best first.
func Agents(entries []ledger.Entry, ops *config.Ops, now time.Time) []Agent {
	work := map[string][]ledger.Entry{}
	for _, a := range ops.Agents {
		work[a.Name] = nil
	}
	for _, e := range entries {
		work[e.Agent] = append(work[e.Agent], e)
	}
	agents := []Agent{}
	for _, name := range slices.Sorted(maps.Keys(work)) {
		a := of(work[name], now, ops.WindowHours)
		_, a.InConfig = ops.Agent(name)
		a.Name, a.Trend = name, trend(work[name], now)
		agents = append(agents, a)
	}
	rank := func(a Agent) float64 { return *cmp.Or(a.Score, new(-1.0)) }
	slices.SortStableFunc(agents, func(a, b Agent) int { return cmp.Compare(rank(b), rank(a)) })
	return agents
}

type mean struct{ sum, weight float64 }

func (m mean) with(value, weight float64) mean { return mean{m.sum + value*weight, m.weight + weight} }
func (m mean) value() float64                  { return m.sum / m.weight }

func of(entries []ledger.Entry, now time.Time, windowHours float64) Agent {
	a := Agent{ByType: map[string]Type{}, Speed: 1}
	var all, minutes mean
	byType := map[string]mean{}
	for _, e := range entries {
		q, counts := quality(e)
		if !counts || e.Kind == journal.Ungated {
			continue
		}
		w := weight(now.Sub(e.Dispatched).Hours(), windowHours)
		a.Tasks, all, byType[e.Type] = a.Tasks+1, all.with(q, w), byType[e.Type].with(q, w)
		t, seen := a.ByType[e.Type]
		if !seen {
			t.Outcomes = map[string]int{}
		}
		t.Count++
		t.Outcomes[e.Outcome]++
		a.ByType[e.Type] = t
		if e.Completed != nil {
			if took := e.Completed.Sub(e.Dispatched); took >= 0 && took < 24*time.Hour {
				minutes = minutes.with(took.Minutes(), 1)
			}
		}
	}
	if minutes.weight > 0 {
		a.Minutes, a.Speed = new(round(minutes.value(), 10)), speed(minutes.value())
	}
	if a.Tasks > 0 {
		a.Score = new(round(all.value()*a.Speed, 1000))
	}
	for name, t := range a.ByType {
		t.Score = round(byType[name].value()*a.Speed, 1000)
		a.ByType[name] = t
	}
	a.Speed = round(a.Speed, 1000)
	return a
}

func round(x, parts float64) float64 { return math.Round(x*parts) / parts }

func quality(e ledger.Entry) (_ float64, counts bool) {
	switch steers := float64(e.Steers); e.Outcome {
	case ledger.Success:
		return max(0.7, 1-0.15*steers), true
	case ledger.Steered:
		return max(0.3, 0.5-0.1*max(0, steers-1)), true
	}
	return 0, e.Outcome == ledger.Failure || e.Outcome == ledger.Timeout
}

func weight(ageHours, windowHours float64) float64 {
	switch {
	case ageHours <= windowHours:
		return 2
	case ageHours <= week:
		return 1
	}
	return 0.5
}

func speed(minutes float64) float64 {
	switch {
	case minutes <= 5:
		return 1
	case minutes <= 15:
		return 0.9
	}
	return min(0.75, max(0.5, 1-(minutes-30)/120))
}

// trend compares the last seven days with the seven before.
func trend(entries []ledger.Entry, now time.Time) string {
	var weeks [2][]ledger.Entry
	for _, e := range entries {
		if age := now.Sub(e.Dispatched).Hours(); age >= 0 && age < 2*week {
			weeks[int(age/week)] = append(weeks[int(age/week)], e)
		}
	}
	last, before := of(weeks[0], now, 2*week).Score, of(weeks[1], now, 2*week).Score
	if last == nil || before == nil {
		return "new"
	}
	switch change := round(*last-*before, 1000); {
	case change > 0.05:
		return "up"
	case change < -0.05:
		return "down"
	}
	return "stable"
}
