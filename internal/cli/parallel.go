package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/fleet/fleet/internal/ops/dispatch"
	"github.com/fleet/fleet/internal/ops/policy"
	"github.com/fleet/fleet/internal/progress"
	"github.com/fleet/fleet/internal/runs"
)

type parallelCmd struct {
	Task        string `arg:"" help:"The task."`
	DryRun      bool   `short:"n" help:"Show the plan, and send nothing."`
	timeoutFlag `embed:""`
	consent     `embed:""`
}

func (c *parallelCmd) Run(a *app) error {
	limit, err := c.limit()
	if err != nil {
		return err
	} else if a.detaches() {
		return usagef("parallel starts several runs, and cannot be detached; use fleet task --no-wait for each")
	}
	subtasks, err := dispatch.Split(a.host, c.Task)
	if err != nil {
		return err
	}
	tasks, show := []runs.Task{}, a.notef
	if c.DryRun && !a.wantsJSON() {
		show = a.printf
	}
	for i, s := range subtasks {
		tasks = append(tasks, runs.Task{Agent: s.Agent, Type: s.Type, Prompt: s.Prompt, Scope: policy.Parallel, Timeout: limit})
		subtasks[i].Prompt = a.host.Redactor.String(s.Prompt)
		show("%d. %s [%s] trust %s\n   %s", i+1, s.Agent, s.Type, percent(s.Trust), s.Prompt)
	}
	checked, err := a.checkTasks(tasks...)
	switch {
	case err != nil:
		return err
	case c.DryRun && a.wantsJSON():
		return a.printJSON(subtasks)
	case c.DryRun:
		a.notef("Dry run: nothing was sent. Remove --dry-run to send %s.", progress.Count(len(tasks), "subtask"))
		return nil
	}
	if err := c.ask(a, "send "+progress.Count(len(tasks), "subtask")); err != nil {
		return err
	}
	return a.carryOutAll(checked)
}

// carryOutAll begins no task unless all can begin. It exits as the first that did not succeed.
func (a *app) carryOutAll(tasks []runs.CheckedTask) error {
	var all []*runs.Run
	for _, task := range tasks {
		r, err := a.host.NewTask(task, a.flags)
		if err != nil {
			return err
		}
		defer r.Close()
		all = append(all, r)
	}
	results, faults := make([]taskResult, len(all)), make([]error, len(all))
	var working sync.WaitGroup
	for i, r := range all {
		a.notef("task %s for %s", r.ID, tasks[i].Agent)
		working.Go(func() {
			if results[i], faults[i] = a.carryOut(r, tasks[i].Task); faults[i] == nil {
				a.noteTask(results[i])
			}
		})
	}
	working.Wait()
	var exit error
	for i, done := range results {
		if faults[i] != nil {
			results[i].Agent, results[i].Error = tasks[i].Agent, a.host.Redactor.String(faults[i].Error())
		} else if exit = cmp.Or(exit, exitFor(done.Status)); !a.wantsJSON() {
			a.printf("%s", strings.TrimSpace(fmt.Sprintf("==> %s [%s] %s\n%s", done.Agent, done.Type, done.Outcome, done.Reply)))
		}
	}
	if a.wantsJSON() {
		faults = append(faults, a.printJSON(results))
	}
	return cmp.Or(errors.Join(faults...), exit)
}
