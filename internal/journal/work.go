package journal

import "database/sql"

// A Dispatch marks a run as a task that was given to one agent.
type Dispatch struct {
	Gateway bool `json:"gateway,omitempty"` // it is done outside the checkout
}

// The kinds of Work.
const (
	Dispatched = "dispatch"
	Gated      = "gated"   // a stage that gates judge
	Ungated    = "ungated" // a stage whose end proves nothing
)

// The outcomes of Work.
const (
	Pending   = "pending"
	Success   = "success"
	Steered   = "steered" // a person stopped the agent
	Failure   = "failure"
	Timeout   = "timeout"
	Abandoned = "abandoned" // a stage whose run stopped first
)

// Work is what one agent was given to do. It is written with the events that it follows from, and outlasts its run.
type Work struct {
	Run, Step, Latest        string
	Agent, Type, Title, Kind string
	Began, Ended             int64
	Outcome                  string
	Steers                   int
}

type statement struct {
	query string
	args  []any
}

func (r *Run) withNextCommit(query string, args ...any) {
	r.alongside = append(r.alongside, statement{query, args})
}

func (r *Run) writeAlongside(tx *sql.Tx) error {
	for _, s := range r.alongside {
		if _, err := tx.Exec(s.query, s.args...); err != nil {
			return err
		}
	}
	return nil
}

// BeginWork has the next commit add pending work. Of work that is there, it changes only Latest.
func (r *Run) BeginWork(w Work) {
	r.withNextCommit("INSERT INTO work (run, step, latest, agent, type, title, kind, began) VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET latest = excluded.latest",
		r.ID, w.Step, w.Latest, w.Agent, w.Type, w.Title, w.Kind, w.Began)
}

// EndWork has the next commit store the Kind, Outcome and Ended of a Step.
func (r *Run) EndWork(w Work) {
	r.withNextCommit("UPDATE work SET kind = ?, outcome = ?, ended = ? WHERE run = ? AND step = ?", w.Kind, w.Outcome, w.Ended, r.ID, w.Step)
}

// JudgeWork has the next commit hold a step's finished work to the gates of a later stage.
func (r *Run) JudgeWork(step string, passed bool) {
	r.withNextCommit("UPDATE work SET kind = 'gated', outcome = iif(outcome = 'success' AND NOT ?, 'failure', outcome) WHERE run = ? AND step = ?", passed, r.ID, step)
}

const countSteer = "UPDATE work SET steers = steers + 1 WHERE run = ? AND step = ?"

// SteerWork has the next commit count a message to a step's agent.
func (r *Run) SteerWork(step string) { r.withNextCommit(countSteer, r.ID, step) }

// CountSteer counts a message that reached an agent by another way than its run.
func (s *Store) CountSteer(run, step string) error {
	_, err := s.db.Exec(countSteer, run, step)
	return s.wrap(err)
}

// Work returns the work of an agent, or with "" of all, oldest first.
func (s *Store) Work(agent string) ([]Work, error) { return s.workWhere("?1 IN ('', agent)", agent) }

// WorkOf returns the work of a run, oldest first.
func (s *Store) WorkOf(run string) ([]Work, error) { return s.workWhere("run = ?", run) }

func (s *Store) workWhere(condition, arg string) ([]Work, error) {
	columns := func(w *Work) []any {
		return []any{&w.Run, &w.Step, &w.Latest, &w.Agent, &w.Type, &w.Title, &w.Kind, &w.Began, &w.Ended, &w.Outcome, &w.Steers}
	}
	return selectAll(s, columns, "SELECT run, step, latest, agent, type, title, kind, began, ended, outcome, steers FROM work WHERE "+condition+" ORDER BY seq", arg)
}
