package runs

import (
	"fmt"

	"github.com/fleet/fleet/internal/tasks"
)

// Tasks returns this project's tasks, as an author may change them. Linked worktrees share them.
func (h *Host) Tasks(by tasks.Author) (tasks.Board, error) {
	store, err := h.Store()
	return tasks.Board{Store: store, Project: itemProject(h.Workspace()), By: by, CheckGate: h.checkTaskGate}, err
}

func (h *Host) checkTaskGate(name string) error {
	gate, err := h.Catalog.Gate(name)
	if err != nil {
		return err
	}
	for _, p := range gate.Params {
		if p.Required {
			return fmt.Errorf("the gate %q needs the param %q, and a task gives none", name, p.Name.Value)
		}
	}
	return nil
}
