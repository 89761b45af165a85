package web

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/fleet/fleet/internal/coordinator"
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/web/api"
)

func (s *Server) listSessions(context.Context, api.None) ([]coordinator.Info, error) {
	list, err := coordinator.List(s.Host, true)
	for i := range list {
		list[i].Name, list[i].Opening = s.Host.Redactor.String(list[i].Name), s.Host.Redactor.String(list[i].Opening)
	}
	return list, err
}

// sessionRuns returns a session's turns and workers, newest first.
func (s *Server) sessionRuns(store *journal.Store, name string, limit int) ([]*journal.Run, error) {
	found, err := coordinator.Find(s.Host, name, true)
	if err != nil {
		return nil, api.Errorf(http.StatusNotFound, "%v", err)
	}
	turns, errTurns := store.StartedBy(journal.TurnStarter+found.ID+"/", limit)
	workers, errWorkers := store.StartedBy("session/"+found.ID+"/", limit)
	all := slices.Concat(turns, workers)
	slices.SortFunc(all, func(a, b *journal.Run) int { return b.Started.Compare(a.Started) })
	return all[:min(len(all), limit)], errors.Join(errTurns, errWorkers)
}
