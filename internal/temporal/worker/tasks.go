package worker

import (
	"fmt"
	"slices"

	"github.com/fleet/fleet/internal/tasks"
	"github.com/fleet/fleet/stages"
)

// useTasks gives a run's stages its project's tasks. The gates that those may name are the run's, and not the worker's.
func (g *guest) useTasks(t *stages.Tasks) {
	board := tasks.Board{Store: g.tasks, By: tasks.Agent, CheckGate: func(name string) error {
		if !slices.ContainsFunc(g.spec.TaskGates, func(gate tasks.Gate) bool { return gate.Name == name }) {
			return fmt.Errorf("%q is not among the gates that a task may name", name)
		}
		return nil
	}}
	t.Board = func() (tasks.Board, error) { return board, nil }
	t.Usable = func() []tasks.Gate { return g.spec.TaskGates }
}
