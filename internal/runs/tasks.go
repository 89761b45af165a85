package runs

import (
	"context"
	"fmt"
	"slices"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/proc"
	"github.com/fleet/fleet/internal/tasks"
	"github.com/fleet/fleet/stages"
)

// Tasks returns this project's tasks, as an author may change them. Linked worktrees share them.
func (h *Host) Tasks(by tasks.Author) (tasks.Board, error) { return h.tasksOf(h.Workspace(), by) }

func (h *Host) tasksOf(workspace string, by tasks.Author) (b tasks.Board, err error) {
	b = tasks.Board{Project: itemProject(workspace), By: by, CheckGate: h.checkNamedGate}
	if h.Remote != nil {
		b.Store, err = h.Remote.Tasks()
	} else {
		b.Store, err = h.Store()
	}
	return b, err
}

// checkNamedGate says why data may not name a gate.
func (h *Host) checkNamedGate(name string) error {
	gate, err := h.Catalog.Gate(name)
	if err != nil {
		return err
	}
	for _, p := range gate.Params {
		if p.Required {
			return fmt.Errorf("the gate %q needs the param %q, which a name alone does not give", name, p.Name.Value)
		}
	}
	return nil
}

// TaskGates lists the gates that a task may name.
func (h *Host) TaskGates() []tasks.Gate {
	gates := []tasks.Gate{}
	for _, listed := range h.Catalog.List(definitions.KindGate) {
		if listed.Active && h.checkNamedGate(listed.File.Name) == nil {
			gates = append(gates, tasks.Gate{Name: listed.File.Name, Description: listed.Description})
		}
	}
	return gates
}

// defaultGate returns the gate for the tasks of a plan that have none: the project's tests, or "" if it has none.
// That is settled before the run, as a gate that is loaded protects its files whether or not it can pass.
func (h *Host) defaultGate(p *plan.Plan) (string, error) {
	const name = "tests"
	if !p.ClaimsTasks || h.Config.Tasks.DoD == "off" {
		return "", nil
	}
	gate, err := h.Catalog.Gate(name)
	switch {
	case err != nil: // bindingGates reports that, if a task needs it
		return name, nil
	case h.checkNamedGate(name) != nil:
		return "", nil
	case gate.File.Tier != definitions.Bundled:
		return name, nil
	}
	// Asked so, the script only reads, and needs no sandbox.
	code, err := proc.Run(context.Background(), proc.Spec{Script: gate.Run.Value, Dir: h.Workspace(), Env: append(slices.Clip(h.Env), "GIVEN=", "DRY_RUN=any")})
	if err != nil {
		return "", fmt.Errorf("cannot look for the project's tests: %w", err)
	} else if code != 0 {
		return "", nil
	}
	return name, nil
}

// loadGates adds to a plan the gates that its params and the tasks that it may claim name.
func (h *Host) loadGates(p *plan.Plan, params map[string]any, defaultGate string) (*plan.Plan, error) {
	var names []string
	for _, param := range p.Root.Def.Params {
		given, _ := params[param.Key()].([]any)
		for i := 0; param.NamesGates && i < len(given); i++ {
			if err := h.checkNamedGate(value.Text(given[i])); err != nil {
				return nil, Usage(fmt.Errorf("--%s: %w", param.Name.Value, err))
			}
			names = append(names, value.Text(given[i]))
		}
	}
	if p.ClaimsTasks && h.Config.Tasks.DoD != "off" {
		ofTasks, err := h.bindingGates(defaultGate)
		if err != nil {
			return nil, err
		}
		names = append(names, ofTasks...)
	}
	if len(names) == 0 || !p.NamesGates {
		return p, nil
	}
	return p.Loading(names)
}

func (h *Host) bindingGates(defaultGate string) (names []string, err error) {
	board, err := h.Tasks(tasks.Agent)
	if err != nil {
		return nil, err
	}
	list, err := board.List()
	for _, task := range list {
		if !task.Binding() {
			continue
		} else if task.Outstanding() {
			task = task.HeldTo(defaultGate)
		}
		for _, gate := range task.Gates {
			if err := h.checkNamedGate(gate); err != nil {
				return nil, Usage(fmt.Errorf("task %s: %w; restore the gate, or use fleet tasks rm %[1]s", task.ID, err))
			}
		}
		names = append(names, task.Gates...)
	}
	return names, err
}

// tasks gives a run's stages the rights of an agent, since the tasks that they add are often an agent's words.
func (r *Run) tasks() stages.Tasks {
	return stages.Tasks{
		Board:  func() (tasks.Board, error) { return r.host.tasksOf(r.Workspace, tasks.Agent) },
		Usable: r.host.TaskGates, DoD: r.DoD,
		Judge: tasks.Judge{Off: r.DoD == "off", Loaded: r.Gates, Default: r.DefaultGate},
	}
}
