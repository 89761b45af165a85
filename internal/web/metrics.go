package web

import (
	"fmt"
	"strings"

	"github.com/fleet/fleet/engine/machine"
)

// metrics are gauges, as runs that are removed leave the totals.
func (s *Server) metrics() (string, error) {
	store, err := s.Host.Store()
	if err != nil {
		return "", err
	}
	totals, err := store.Totals()
	if err != nil {
		return "", err
	}
	schedules, err := store.Schedules()
	var text strings.Builder
	declare := func(name, help string) {
		fmt.Fprintf(&text, "# HELP fleet_%s %s\n# TYPE fleet_%[1]s gauge\n", name, help)
	}
	gauge := func(name, help string, reading any) {
		declare(name, help)
		fmt.Fprintf(&text, "fleet_%s %v\n", name, reading)
	}
	declare("runs", "Runs in the journal, by status.")
	for _, status := range []machine.Status{machine.Running, machine.Waiting, machine.Stopped, machine.Succeeded, machine.Failed, machine.Cancelled} {
		fmt.Fprintf(&text, "fleet_runs{status=%q} %d\n", status, totals.Runs[status])
	}
	gauge("agent_calls", "Agent calls that those runs made.", totals.Usage.AgentCalls)
	gauge("input_tokens", "Input tokens that those runs used.", totals.Usage.InputTokens)
	gauge("output_tokens", "Output tokens that those runs used.", totals.Usage.OutputTokens)
	gauge("cost_usd", "What those runs cost, as far as providers said.", totals.Usage.CostUSD)
	gauge("schedules", "Schedules.", len(schedules))
	gauge("open_requests", "Requests in hand, event streams included.", s.open.Load())
	gauge("start_time_seconds", "When this server started, in Unix time.", s.started.Unix())
	return text.String(), err
}
