package tasks

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/fleet/fleet/internal/journal"
)

// A record is a task as it is stored. All that are still to do are stored as Ready.
type record struct {
	Task
	// Origin is the step or the checklist's item that added it. The others are steps too.
	Origin    string `json:"origin,omitempty"`
	ClaimedBy string `json:"claimedBy,omitempty"`
	SettledBy string `json:"settledBy,omitempty"`
	// File and Under say where in which checklist it was last seen.
	File  string `json:"file,omitempty"`
	Under string `json:"under,omitempty"`

	stored []byte
}

// A graph is a project's tasks, read at one instant.
type graph struct {
	order   []*record
	byID    map[string]*record
	removed []string
}

func load(rows []journal.TaskRow) (*graph, error) {
	g := &graph{byID: make(map[string]*record, len(rows))}
	for _, row := range rows {
		r := &record{stored: row.Data}
		if err := json.Unmarshal(row.Data, r); err != nil {
			return nil, fmt.Errorf("task %s is damaged: %w", row.ID, err)
		}
		if r.State == Running && row.RunEnded {
			r.State = Ready
		}
		g.order, g.byID[r.ID] = append(g.order, r), r
	}
	return g, nil
}

// changes returns the rows that differ from those loaded.
func (g *graph) changes() (rows []journal.TaskRow) {
	for _, id := range g.removed {
		rows = append(rows, journal.TaskRow{ID: id})
	}
	for _, r := range g.order {
		if data, _ := json.Marshal(r); !bytes.Equal(data, r.stored) { // it holds only text
			rows = append(rows, journal.TaskRow{ID: r.ID, Data: data})
		}
	}
	return rows
}

func (g *graph) find(id string) (*record, error) {
	if r := g.byID[id]; r != nil {
		return r, nil
	}
	return nil, refusef("there is no task %q", id)
}

// sorted returns the tasks, each after all that it waits for. It refuses a cycle, and a wait for no task.
func (g *graph) sorted() ([]*record, error) {
	var sorted []*record
	var path []string
	onPath := make(map[*record]bool, len(g.order)) // false once it is sorted
	var visit func(*record) error
	visit = func(r *record) error {
		if open, seen := onPath[r]; open {
			return refusef("tasks may not wait for each other: %s -> %s", strings.Join(path[slices.Index(path, r.ID):], " -> "), r.ID)
		} else if seen {
			return nil
		}
		onPath[r], path = true, append(path, r.ID)
		for _, id := range r.After {
			if g.byID[id] == nil {
				return refusef("task %s waits for %q, and there would be no such task", r.ID, id)
			} else if err := visit(g.byID[id]); err != nil {
				return err
			}
		}
		onPath[r], path, sorted = false, path[:len(path)-1], append(sorted, r)
		return nil
	}
	for _, r := range g.order {
		if err := visit(r); err != nil {
			return nil, err
		}
	}
	return sorted, nil
}

// view returns the tasks by id, telling apart those that are ready, waiting and blocked.
func (g *graph) view() (map[string]Task, error) {
	sorted, err := g.sorted()
	view := make(map[string]Task, len(sorted))
	for _, r := range sorted {
		t := r.Task
		for _, id := range t.After {
			switch before := view[id]; {
			case before.Finished(), t.State != Ready && t.State != Waiting:
			case before.State == Failed:
				t.State, t.Note = Blocked, "task "+id+" failed"
			case before.State == Blocked:
				t.State, t.Note = Blocked, before.Note
			default:
				t.State, t.Note = Waiting, ""
			}
		}
		view[t.ID] = t
	}
	return view, err
}

// list returns some of the graph's tasks as view shows them.
func (g *graph) list(records []*record) (List, error) {
	view, err := g.view()
	list := make(List, len(records))
	for i, r := range records {
		if list[i] = r.Task; g.byID[r.ID] == r {
			list[i] = view[r.ID]
		}
	}
	return list, err
}
