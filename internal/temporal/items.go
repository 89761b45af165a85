package temporal

import (
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/tasks"
	"github.com/fleet/fleet/internal/temporal/items"
)

func (s *Service) shared() (items.Project, error) {
	here, err := s.project()
	return items.Project{Client: s.Client, Queue: s.Settings.TaskQueue, Repository: here.address, Prefix: here.Prefix}, err
}

// Tasks implements runs.Remote.
func (s *Service) Tasks() (tasks.Store, error) {
	project, err := s.shared()
	return project.Tasks(s.ctx), err
}

// Items implements runs.Remote.
func (s *Service) Items() ([]journal.Item, error) {
	project, err := s.shared()
	if err != nil {
		return nil, err
	}
	return project.Book().Items(s.ctx)
}

// ResetItems implements runs.Remote.
func (s *Service) ResetItems(list []journal.Item) error {
	project, err := s.shared()
	if err != nil || len(list) == 0 {
		return err
	}
	return project.Book().Forget(s.ctx, list)
}
