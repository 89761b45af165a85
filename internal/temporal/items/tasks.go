package items

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/tasks"
	"github.com/fleet/fleet/internal/temporal/flow"
)

const tasksWorkflow = "fleet-tasks"

// A row is a task as package tasks stores it. In a change, one with no Data is removed.
type row struct {
	ID   string
	Data json.RawMessage `json:",omitempty"`
}

// A sheet is all of a project's tasks. As a change, it is those that differ from that Version.
type sheet struct {
	Version int
	Rows    []row
}

// after returns the sheet with a change made, unless another has come first.
func (s sheet) after(c sheet) (_ sheet, made bool, err error) {
	if c.Version != s.Version {
		return s, false, nil
	}
	next, places := sheet{s.Version + 1, slices.Clone(s.Rows)}, map[string]int{}
	for i, r := range s.Rows {
		places[r.ID] = i
	}
	for _, r := range c.Rows {
		if i, known := places[r.ID]; known {
			next.Rows[i] = r
		} else {
			next.Rows = append(next.Rows, r)
		}
	}
	next.Rows = slices.DeleteFunc(next.Rows, func(r row) bool { return r.Data == nil })
	if whole, _ := json.Marshal(next); len(whole) > maxBytes { // its rows are valid JSON
		return s, false, tasks.Refusal(fmt.Sprintf("%d tasks are past the limit of %d KiB for a project on Temporal; remove those that are done", len(next.Rows), maxBytes>>10))
	}
	return next, true, nil
}

// Tasks returns the store of the project's tasks, which can be reached until ctx ends.
func (p Project) Tasks(ctx context.Context) tasks.Store {
	return taskStore{keeper[sheet, sheet, bool]{p, tasksWorkflow}, ctx}
}

type taskStore struct {
	keeper[sheet, sheet, bool]
	ctx context.Context
}

func (s taskStore) Tasks(string) ([]journal.TaskRow, error) {
	_, rows, err := s.load()
	return rows, err
}

// EditTasks edits again whenever another writer has come between.
func (s taskStore) EditTasks(_ string, edit func([]journal.TaskRow) ([]journal.TaskRow, error)) error {
	for {
		now, rows, err := s.load()
		if err == nil {
			rows, err = edit(rows)
		}
		if err != nil || len(rows) == 0 {
			return err
		}
		c := sheet{Version: now.Version}
		for _, r := range rows {
			c.Rows = append(c.Rows, row{r.ID, r.Data})
		}
		if _, _, err := now.after(c); err != nil { // Temporal might refuse so large an update in its own words
			return err
		} else if made, err := s.change(s.ctx, c); made || err != nil {
			return err
		}
	}
}

func (s taskStore) EditTask(project, id string, edit func([]journal.TaskRow) ([]journal.TaskRow, error)) error {
	return s.EditTasks(project, func(rows []journal.TaskRow) ([]journal.TaskRow, error) {
		return edit(slices.DeleteFunc(rows, func(r journal.TaskRow) bool { return r.ID != id }))
	})
}

func (s taskStore) load() (now sheet, rows []journal.TaskRow, err error) {
	if now, err = s.read(s.ctx); err != nil {
		return now, nil, err
	}
	ended := map[string]bool{}
	for _, r := range now.Rows {
		var task tasks.Task
		if err := json.Unmarshal(r.Data, &task); err != nil {
			return now, nil, err
		} else if _, asked := ended[task.Run]; !asked && task.State == tasks.Running {
			if ended[task.Run], err = s.hasEnded(task.Run); err != nil {
				return now, nil, err
			}
		}
		rows = append(rows, journal.TaskRow{ID: r.ID, Data: r.Data, RunEnded: ended[task.Run]})
	}
	return now, rows, nil
}

// hasEnded heeds the run's memo, since its workflow goes on for a moment, to clear up.
func (s taskStore) hasEnded(run string) (bool, error) {
	described, err := s.open(s.ctx, run)
	if described == nil {
		return true, err
	}
	var l flow.Listing
	err = described.GetMemoValue(flow.ListingMemo, &l)
	return l.Status.Ended(), err
}
