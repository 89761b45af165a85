package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fleet/fleet/internal/progress"
	"github.com/fleet/fleet/internal/runs"
	"github.com/fleet/fleet/internal/tasks"
)

type tasksCmd struct {
	List   tasksListCmd   `cmd:"" default:"1" aliases:"ls" help:"List the tasks, and where each stands."`
	Add    tasksAddCmd    `cmd:"" help:"Add a task, and print its id."`
	Import tasksImportCmd `cmd:"" help:"Add the items of a Markdown checklist."`
	Retry  tasksRetryCmd  `cmd:"" help:"Make tasks ready to be done again."`
	Done   tasksDoneCmd   `cmd:"" help:"Say that tasks are done, without running their gates."`
	Rm     tasksRmCmd     `cmd:"" aliases:"remove" help:"Remove tasks."`
}

// withTasks acts on the project's tasks. A command that a run's step gives has only an agent's rights.
func (a *app) withTasks(act func(tasks.Board) (tasks.List, error), show func(tasks.List)) error {
	by := tasks.Person
	if a.host.Getenv("FLEET_RUN") != "" || a.host.Getenv("FLEET_ATTEMPT") != "" {
		by = tasks.Agent
	}
	board, err := a.host.Tasks(by)
	if err != nil {
		return err
	}
	list, err := act(board)
	switch {
	case is[tasks.Refusal](err):
		return runs.Usage(err)
	case err != nil:
		return err
	case a.wantsJSON():
		return a.printJSON(list)
	}
	show(list)
	return nil
}

func (a *app) countTasks(format string) func(tasks.List) {
	return func(list tasks.List) { a.printf(format, progress.Count(len(list), "task")) }
}

type tasksListCmd struct{}

func (tasksListCmd) Run(a *app) error {
	return a.withTasks(tasks.Board.List, func(list tasks.List) {
		if len(list) == 0 {
			a.notef("there are no tasks here yet")
			return
		}
		t := newTable(a.stdout)
		t.row("ID", "STATE", "AFTER", "GATES", "TASK")
		for _, task := range list {
			if task.State == tasks.Running {
				task.Note = "run " + task.Run
			} else if task.State == tasks.Done && !task.Checked {
				task.State += " (unchecked)"
			}
			if note := strings.Join(strings.Fields(task.Note), " "); note != "" {
				task.Title += " (" + note + ")"
			}
			t.row(task.ID, task.State, cmp.Or(strings.Join(task.After, ","), "-"), cmp.Or(strings.Join(task.Gates, ","), "-"), a.host.Redactor.String(task.Title))
		}
		t.flush()
	})
}

// taskJudging is the flags that say how a task is judged.
type taskJudging struct {
	Gate      []string `aliases:"gates" placeholder:"NAME" help:"A gate that must pass for it to be done."`
	AddsTests bool     `help:"It may create test files that a gate protects."`
	MayEdit   []string `sep:"none" placeholder:"GLOB" help:"Protected files that it may change."`
}

type tasksAddCmd struct {
	Title       []string `arg:"" help:"What to do."`
	ID          string   `help:"A name for it; by default the next number."`
	Details     string   `help:"More for its coder to know."`
	After       []string `placeholder:"ID" help:"A task that it waits for."`
	taskJudging `embed:""`
}

func (c *tasksAddCmd) Run(a *app) error {
	if err := a.joinTeam(); err != nil {
		return err
	}
	spec := tasks.Spec{ID: c.ID, Title: strings.Join(c.Title, " "), Details: c.Details, After: c.After, Gates: c.Gate, AddsTests: c.AddsTests, MayEdit: c.MayEdit}
	return a.withTasks(func(b tasks.Board) (tasks.List, error) { return b.Add(spec) }, func(list tasks.List) { a.printf("%s", list[0].ID) })
}

// someTasks names tasks by their ids or, with a flag, by their states.
func someTasks(b tasks.Board, ids []string, flag string, flagged bool, states ...tasks.State) ([]string, error) {
	if flagged == (len(ids) > 0) {
		return nil, usagef("give either the ids of tasks, or %s", flag)
	} else if !flagged {
		return ids, nil
	}
	list, err := b.List()
	for _, task := range list {
		if states == nil || slices.Contains(states, task.State) {
			ids = append(ids, task.ID)
		}
	}
	return ids, err
}

type tasksRetryCmd struct {
	IDs []string `arg:"" optional:"" name:"id" help:"The tasks."`
	All bool     `help:"Every task that failed or is unverified."`
}

func (c *tasksRetryCmd) Run(a *app) error {
	return a.withTasks(func(b tasks.Board) (tasks.List, error) {
		ids, err := someTasks(b, c.IDs, "--all", c.All, tasks.Failed, tasks.Unverified)
		if err != nil {
			return nil, err
		}
		return b.Update(tasks.Change{State: tasks.Ready}, ids...)
	}, a.countTasks("%s to do again"))
}

type tasksDoneCmd struct {
	IDs []string `arg:"" name:"id" help:"The tasks."`
}

func (c *tasksDoneCmd) Run(a *app) error {
	return a.withTasks(func(b tasks.Board) (tasks.List, error) {
		return b.Update(tasks.Change{State: tasks.Done, Note: "it was marked done by hand"}, c.IDs...)
	}, a.countTasks("marked %s done"))
}

type tasksRmCmd struct {
	IDs  []string `arg:"" optional:"" name:"id" help:"The tasks."`
	Done bool     `xor:"which" help:"Every task that is done."`
	All  bool     `xor:"which" help:"Every task."`
}

func (c *tasksRmCmd) Run(a *app) error {
	var states []tasks.State
	if c.Done {
		states = append(states, tasks.Done)
	}
	return a.withTasks(func(b tasks.Board) (tasks.List, error) {
		ids, err := someTasks(b, c.IDs, "--done or --all", c.Done || c.All, states...)
		if err != nil {
			return nil, err
		}
		return b.Remove(ids...)
	}, a.countTasks("removed %s"))
}
