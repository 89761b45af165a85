package journal

import "github.com/fleet/fleet/engine/machine"

// Totals sums up the runs that the store holds.
type Totals struct {
	Runs  map[machine.Status]int
	Usage machine.Usage
}

// Totals counts the runs of every project.
func (s *Store) Totals() (Totals, error) {
	t := Totals{Runs: map[machine.Status]int{}}
	const query = `SELECT json_group_object(status, n), total(calls), total(input), total(output), total(cost) FROM (
		SELECT status, count(*) n, total(summary->>'usage'->>'agentCalls') calls, total(summary->>'usage'->>'inputTokens') input,
			total(summary->>'usage'->>'outputTokens') output, total(summary->>'usage'->>'costUsd') cost FROM runs GROUP BY status)`
	var calls, input, output float64
	if err := s.db.QueryRow(query).Scan(jsonColumn{&t.Runs}, &calls, &input, &output, &t.Usage.CostUSD); err != nil {
		return t, s.wrap(err)
	}
	t.Usage.AgentCalls, t.Usage.InputTokens, t.Usage.OutputTokens = int(calls), int(input), int(output)
	running, err := s.query("WHERE status = ?", string(machine.Running))
	t.Runs[machine.Running] = 0
	for _, r := range running { // only their locks say which are alive
		t.Runs[r.Status]++
	}
	return t, err
}

// Projects returns the workspaces that have runs, with the most recently used first.
func (s *Store) Projects() (projects []string, err error) {
	const query = "SELECT json_group_array(project) FROM (SELECT project FROM runs GROUP BY project ORDER BY max(seq) DESC)"
	err = s.db.QueryRow(query).Scan(jsonColumn{&projects})
	return projects, s.wrap(err)
}
