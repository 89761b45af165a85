package coordinator

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/fleet/fleet/internal/coordinator/toolserver"
	"github.com/fleet/fleet/internal/runs"
	"github.com/fleet/fleet/internal/tasks"
)

type (
	createInput struct {
		ID        string   `json:"id,omitempty" jsonschema:"By default the next free number."`
		Title     string   `json:"title"`
		Details   string   `json:"details,omitempty"`
		After     []string `json:"after,omitempty" jsonschema:"The ids of the tasks that it waits for."`
		Gates     []string `json:"gates,omitempty" jsonschema:"The names of the gates that say it is done."`
		AddsTests bool     `json:"addsTests,omitempty" jsonschema:"Whether it may create test files that a gate protects."`
	}
	updateInput struct {
		ID      string      `json:"id"`
		Title   string      `json:"title,omitempty"`
		Details string      `json:"details,omitempty"`
		After   []string    `json:"after,omitempty"`
		Gates   []string    `json:"gates,omitempty"`
		State   tasks.State `json:"state,omitempty" jsonschema:"done, failed, or ready to try it again. Only its gates can make a task with gates done."`
		Note    string      `json:"note,omitempty"`
	}
)

func (s *Session) taskTools(h *runs.Host) []toolserver.Tool {
	// own makes the tasks that come back part of the session's outstanding work.
	onBoard := func(own bool, do func(tasks.Board) (tasks.List, error)) (string, error) {
		board, err := h.Tasks(tasks.Agent)
		if err != nil {
			return "", err
		}
		list, err := do(board)
		if err != nil {
			return "", err
		} else if own {
			s.change(func() {
				for _, t := range list {
					s.Tasks = append(s.Tasks, t.ID)
				}
				s.Tasks = slices.Compact(slices.Sorted(slices.Values(s.Tasks)))
			})
		}
		text, err := json.Marshal(append(tasks.List{}, list...))
		return s.safe(string(text)), err
	}
	return []toolserver.Tool{
		toolserver.New("list_tasks", "List the project's tasks.", func(context.Context, struct{}) (string, error) { return onBoard(false, tasks.Board.List) }),
		toolserver.New("create_task", "Add a task to the project's graph. The workflow loop-target does the tasks, and runs their gates.", func(_ context.Context, in createInput) (string, error) {
			return onBoard(true, func(b tasks.Board) (tasks.List, error) {
				return b.Add(tasks.Spec{ID: in.ID, Title: in.Title, Details: in.Details, After: in.After, Gates: in.Gates, AddsTests: in.AddsTests})
			})
		}),
		toolserver.New("update_task", "Change a task. What you leave out stays as it is.", func(_ context.Context, in updateInput) (string, error) {
			return onBoard(true, func(b tasks.Board) (tasks.List, error) {
				return b.Update(tasks.Change{Title: in.Title, Details: in.Details, After: in.After, Gates: in.Gates, State: in.State, Note: in.Note}, in.ID)
			})
		}),
	}
}
