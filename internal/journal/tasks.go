package journal

import (
	"database/sql"
	"encoding/json"
)

// A TaskRow is a task as it is stored. Package tasks gives Data its meaning; nil deletes the row.
type TaskRow struct {
	ID   string
	Data json.RawMessage
	// RunEnded reports that the run which Data names, under "run", is over or is gone.
	RunEnded bool
}

const selectTasks = `SELECT id, task, NOT EXISTS (SELECT 1 FROM runs WHERE runs.id = task ->> 'run' AND status IN ` + unended + `)
	FROM tasks WHERE project = ? `

func taskColumns(t *TaskRow) []any { return []any{&t.ID, (*[]byte)(&t.Data), &t.RunEnded} }

// Tasks returns a project's tasks, oldest first.
func (s *Store) Tasks(project string) ([]TaskRow, error) {
	return selectAll(s, taskColumns, selectTasks+"ORDER BY seq", project)
}

// EditTasks shows edit a project's tasks and stores the rows that it returns, with no
// other writer in between. Edit must not use the store, and its error is returned as it is.
func (s *Store) EditTasks(project string, edit func([]TaskRow) ([]TaskRow, error)) error {
	return s.editTasks(project, edit, "ORDER BY seq")
}

// EditTask is EditTasks for one task. Edit is shown no row if there is no such task.
func (s *Store) EditTask(project, id string, edit func([]TaskRow) ([]TaskRow, error)) error {
	return s.editTasks(project, edit, "AND id = ?", id)
}

func (s *Store) editTasks(project string, edit func([]TaskRow) ([]TaskRow, error), clause string, args ...any) (refusal error) {
	err := s.transact(func(tx *sql.Tx) error {
		rows, err := scanAll(tx, taskColumns, selectTasks+clause, append([]any{project}, args...)...)
		if err != nil {
			return err
		}
		if rows, refusal = edit(rows); refusal != nil {
			return nil
		}
		for _, row := range rows {
			if row.Data == nil {
				_, err = tx.Exec("DELETE FROM tasks WHERE project = ? AND id = ?", project, row.ID)
			} else {
				_, err = tx.Exec("INSERT INTO tasks (project, id, task) VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET task = excluded.task", project, row.ID, string(row.Data))
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return s.wrap(err)
	}
	return refusal
}
