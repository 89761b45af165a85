package stages

import (
	"fmt"
	"io"
	"strings"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/intake"
	"github.com/fleet/fleet/internal/tasks"
)

// Tasks are the project's tasks, as a run has them.
type Tasks struct {
	Board func() (tasks.Board, error)
	// Usable lists the gates that a task may name.
	Usable func() []tasks.Gate
	Judge  tasks.Judge
	DoD    string
}

func (x *Executor) tasks(t *engine.Task, log io.Writer) engine.Outcome {
	if t.Step.Name == definitions.TaskGates {
		return engine.Outcome{Output: dataOf(x.Tasks.Usable())}
	}
	list, err := x.actOnTasks(t)
	if err != nil {
		return setback(err, t, log)
	}
	type shown struct {
		tasks.Task
		DoD string `json:"dod,omitempty"`
	}
	output := make([]shown, len(list))
	for i, task := range list {
		output[i] = shown{task, x.Tasks.DoD}
		if lacks := x.Tasks.Judge.Lacks(task); t.Step.Name == definitions.ListTasks && task.State == tasks.Ready && len(lacks) > 0 {
			output[i].Note = "this run did not load its gates (" + strings.Join(lacks, ", ") + "); start another"
		}
		fmt.Fprintf(log, "%s %s: %s\n", task.ID, task.State, task.Title)
	}
	return engine.Outcome{Output: dataOf(output)}
}

func (x *Executor) actOnTasks(t *engine.Task) (tasks.List, error) {
	var q struct {
		ID, Note string
		State    tasks.State
		Tasks    []tasks.Spec
	}
	if err := convert(t.Inputs.Value, &q); err != nil {
		return nil, fmt.Errorf("these are not tasks: %w", err)
	}
	board, err := x.Tasks.Board()
	if err != nil {
		return nil, err
	}
	switch by := (tasks.Step{Run: x.Run, Address: intake.Claimant(t.At)}); t.Step.Name {
	case definitions.ClaimTasks:
		return board.Claim(by, x.Tasks.Judge)
	case definitions.SettleTask:
		return board.Settle(by, x.Tasks.Judge, q.ID, q.State, x.Redactor.String(strings.TrimSpace(q.Note)))
	case definitions.AddTasks:
		return board.AddOnce(by, q.Tasks...)
	}
	return board.List()
}
