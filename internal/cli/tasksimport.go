package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/fleet/fleet/internal/progress"
	"github.com/fleet/fleet/internal/runs"
	"github.com/fleet/fleet/internal/tasks"
)

type tasksImportCmd struct {
	File        string `arg:"" help:"A Markdown file, or - for stdin."`
	taskJudging `embed:""`
}

func (c *tasksImportCmd) Run(a *app) error {
	if err := a.joinTeam(); err != nil {
		return err
	}
	checklist, err := c.read(a)
	if err != nil {
		return runs.Usage(err)
	}
	for _, title := range checklist.Skipped {
		a.notef("left out, as its box is neither empty nor ticked: %s", title)
	}
	if len(checklist.Items) == 0 {
		return usagef(`%s has no item such as "- [ ] a task"`, c.File)
	}
	for _, item := range checklist.Items {
		item.Gates, item.AddsTests, item.MayEdit = append(item.Gates, c.Gate...), c.AddsTests, c.MayEdit
	}
	return a.withTasks(func(b tasks.Board) (tasks.List, error) {
		added, err := b.Import(checklist)
		if err != nil {
			err = fmt.Errorf("%s: %w; nothing was imported", c.File, err)
		}
		return added, err
	}, func(added tasks.List) {
		a.printf("added %s, with %d ticked; %d here already", progress.Count(len(added), "task"), len(added.In(tasks.Done)), len(checklist.Items)-len(added))
	})
}

func (c *tasksImportCmd) read(a *app) (_ *tasks.Checklist, err error) {
	in := a.stdin
	if c.File != "-" {
		if in, err = os.Open(c.File); err != nil {
			return nil, err
		}
		defer in.Close()
	}
	source, err := io.ReadAll(io.LimitReader(in, tasks.MaxChecklist+1))
	if err != nil {
		return nil, err
	}
	checklist, err := tasks.ParseChecklist(source)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.File, err)
	}
	if path, err := filepath.Abs(c.File); err == nil && c.File != "-" {
		checklist.File = path
	}
	return checklist, nil
}
