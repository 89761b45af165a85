package temporal

import (
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/temporal/items"
)

func (s *Service) book() (items.Book, error) {
	here, err := s.project()
	return items.Open(s.Client, s.Settings.TaskQueue, here.address, here.Prefix), err
}

// Items implements runs.Remote.
func (s *Service) Items() ([]journal.Item, error) {
	book, err := s.book()
	if err != nil {
		return nil, err
	}
	return book.Items(s.ctx)
}

// ResetItems implements runs.Remote.
func (s *Service) ResetItems(list []journal.Item) error {
	book, err := s.book()
	if err != nil || len(list) == 0 {
		return err
	}
	return book.Forget(s.ctx, list)
}
