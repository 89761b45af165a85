package tasks

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/fleet/fleet/internal/glob"
	"github.com/fleet/fleet/internal/journal"
)

// MaxTasks is the most tasks that a project may have.
const MaxTasks = 10_000

// An Author is who changes a board.
type Author bool

// The authors. An Agent cannot mark a task with gates done, take a gate from it,
// or remove it before it is done.
const (
	Agent  Author = false
	Person Author = true
)

// A Store holds tasks, as journal.Store does. It may call edit more than once, and keeps only what the last call returns.
type Store interface {
	Tasks(project string) ([]journal.TaskRow, error)
	EditTasks(project string, edit func([]journal.TaskRow) ([]journal.TaskRow, error)) error
	EditTask(project, id string, edit func([]journal.TaskRow) ([]journal.TaskRow, error)) error
}

// A Board is one project's tasks. Each change is made whole or not at all, and any number of processes may share it.
type Board struct {
	Store   Store
	Project string
	By      Author
	// CheckGate says why a name cannot be a task's gate.
	CheckGate func(name string) error
}

// List returns every task.
func (b Board) List() (List, error) {
	rows, err := b.Store.Tasks(b.Project)
	if err != nil {
		return nil, err
	}
	g, err := load(rows)
	if err != nil {
		return nil, err
	}
	return g.list(g.order)
}

// edit stores a change if it leaves the graph sound, and returns the tasks that the change names.
func (b Board) edit(change func(*graph) ([]*record, error)) (named List, err error) {
	err = b.Store.EditTasks(b.Project, func(rows []journal.TaskRow) ([]journal.TaskRow, error) {
		g, err := load(rows)
		if err != nil {
			return nil, err
		}
		records, err := change(g)
		if err != nil {
			return nil, err
		}
		named, err = g.list(records)
		return g.changes(), err
	})
	if err != nil {
		return nil, err
	}
	return named, nil
}

// Add adds tasks, which may wait for one another in any order.
func (b Board) Add(specs ...Spec) (List, error) {
	return b.edit(func(g *graph) ([]*record, error) { return b.add(g, specs) })
}

func (b Board) add(g *graph, specs []Spec) (added []*record, err error) {
	if len(g.order)+len(specs) > MaxTasks {
		return nil, refusef("a project may have at most %d tasks; remove those that are done", MaxTasks)
	}
	last := 0
	for _, r := range g.order {
		last = max(last, number(r.ID))
	}
	for _, spec := range specs {
		last = max(last, number(spec.ID))
	}
	for _, spec := range specs {
		if spec.ID == "" {
			last++
			spec.ID = strconv.Itoa(last)
		}
		if g.byID[spec.ID] != nil {
			return nil, refusef("there is a task %q already", spec.ID)
		}
		r := &record{Task: Task{State: Ready}}
		if err := b.specify(r, spec); err != nil {
			return nil, err
		}
		added, g.order, g.byID[r.ID] = append(added, r), append(g.order, r), r
	}
	return added, nil
}

// number returns 0 for an id that is not a number.
func number(id string) int {
	n, _ := strconv.ParseInt(id, 10, 32)
	return int(n)
}

var idPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL\pN][\pL\pN._-]{0,63}$`) })

// specify gives a task a spec, if that is sound.
func (b Board) specify(r *record, spec Spec) error {
	spec.Title, spec.Details = strings.Join(strings.Fields(spec.Title), " "), strings.TrimSpace(spec.Details)
	spec.After, spec.Gates, spec.MayEdit = distinct(spec.After), distinct(spec.Gates), distinct(spec.MayEdit)
	switch {
	case !idPattern().MatchString(spec.ID):
		return refusef("%q cannot be a task's id: use up to 64 letters, digits, dots, - and _", spec.ID)
	case spec.Title == "":
		return refusef("task %s needs a title", spec.ID)
	case b.By == Agent && len(spec.MayEdit) > 0 && (lacks(r.MayEdit, spec.MayEdit) || r.Title != spec.Title || r.Details != spec.Details):
		return refusef("only a person may write a task that changes protected files, as %s does", spec.ID)
	}
	for _, pattern := range spec.MayEdit {
		if err := glob.Check(pattern); err != nil {
			return refusef("task %s: %v", spec.ID, err)
		}
	}
	for _, gate := range spec.Gates {
		if slices.Contains(r.Gates, gate) {
			continue
		} else if err := b.CheckGate(gate); err != nil {
			return refusef("task %s: %v", spec.ID, err)
		}
	}
	r.Spec = spec
	return nil
}

func distinct(names []string) []string {
	list, seen := []string{}, map[string]bool{}
	for _, name := range names {
		if name = strings.TrimSpace(name); !seen[name] {
			list, seen[name] = append(list, name), true
		}
	}
	return list
}

// Remove removes tasks that no other waits for, and that no run is working on.
func (b Board) Remove(ids ...string) (List, error) {
	return b.edit(func(g *graph) (removed []*record, err error) {
		for _, id := range distinct(ids) {
			r, err := g.idle(id)
			if err != nil {
				return nil, err
			} else if b.By == Agent && len(r.Gates) > 0 && r.State != Done {
				return nil, refusef("task %s has gates and is not done, so only a person may remove it", id)
			}
			delete(g.byID, id)
			removed, g.removed = append(removed, r), append(g.removed, id)
		}
		g.order = slices.DeleteFunc(g.order, func(r *record) bool { return g.byID[r.ID] == nil })
		done := map[string]bool{}
		for _, r := range removed {
			done[r.ID] = r.Finished()
		}
		for _, r := range g.order { // nothing waits any more for a task that is finished
			r.After = slices.DeleteFunc(r.After, func(id string) bool { return done[id] })
		}
		return removed, nil
	})
}

// idle finds a task that no run is working on.
func (g *graph) idle(id string) (*record, error) {
	r, err := g.find(id)
	if err == nil && r.State == Running {
		return nil, refusef("run %s is working on task %s; let it end, or cancel it", r.Run, id)
	}
	return r, err
}
