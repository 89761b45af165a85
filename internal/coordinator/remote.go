package coordinator

import (
	"time"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/runs"
)

// Workflow returns the workflow that a slash command would run, or nil if it is a command of fleet's.
func (s *Session) Workflow(command string) (*definitions.Workflow, error) {
	h, err := s.host("")
	if err != nil {
		return nil, err
	}
	return s.workflowFor(h, command)
}

// Notify adds a Notice to the session.
func (s *Session) Notify(text string) { s.tell(Notice, text) }

// WorkerOf describes a run that is no session's as a Worker.
func WorkerOf(r *runs.Report) Worker {
	return Worker{Name: r.Workflow + " " + r.Run, Run: r.Run, Workflow: r.Workflow, Status: r.Status, Result: gist(r, false), Usage: r.Usage, Started: r.Started, Stopped: r.Stopped}
}

// QuestionOf returns a run's wait for a person as a Question, without its ID.
func QuestionOf(from string, wait runs.WaitReport) Question {
	return Question{From: from, Text: wait.Message, Choices: wait.Choices, Approval: true, Repeats: wait.For == machine.Uncertain}
}

// Words returns the command line that gives the answer to a step of a run.
func (a Answer) Words(run, step string) []string {
	words := []string{"approve", run, "--stage=" + step, "--exact", "--comment=" + a.Comment}
	if a.Reject {
		words[0] = "reject"
	} else if a.Choice != "" {
		words = append(words, "--choice="+a.Choice)
	}
	return words
}

// Stalls finds, among the events of a run that another process drives, the steps that are stuck.
type Stalls struct {
	Since time.Time // what came before is not news
	stuck map[machine.Address]bool
}

// See returns a text for the first stall of a step, however often it stalls before it succeeds.
func (s *Stalls) See(e machine.Event) string {
	episode := machine.Address{Path: e.Path, Stage: e.Stage, Item: e.Item}
	switch {
	case e.Result == nil || e.Time < s.Since.UnixMilli():
	case e.Kind == machine.Finished && e.Result.Reason == "":
		delete(s.stuck, episode)
	case e.Result.Reason == machine.ReasonStalled && !s.stuck[episode]:
		if s.stuck == nil {
			s.stuck = map[machine.Address]bool{}
		}
		s.stuck[episode] = true
		return episode.String() + " is stuck, and may need a person"
	}
	return ""
}
