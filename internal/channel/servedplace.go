package channel

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/fleet/fleet/internal/durable"
	"github.com/fleet/fleet/internal/journal"
)

// A place is how far a daemon has reported, so that the next can tell what ended in between.
type place struct {
	Mark int64    `json:"mark"`
	Open []string `json:"open"` // the runs up to Mark that had not ended
}

func placePath(home string) string { return filepath.Join(home, "served.json") }

// Unwatch is for a daemon with no channel, whose runs no later one is to report as news.
func Unwatch(home string) error {
	if err := os.Remove(placePath(home)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// goOn takes up the place of the last daemon, if there is one.
func (s *Served) goOn() error {
	data, err := os.ReadFile(placePath(s.host.Config.Home))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err == nil {
		err = json.Unmarshal(data, &s.saved)
	}
	if err != nil {
		return err
	}
	s.mark = min(s.mark, s.saved.Mark)
	for _, id := range s.saved.Open {
		if r, finding := s.store.Find(id, ""); finding == nil {
			err = errors.Join(err, s.take([]*journal.Run{r}))
		} else if !errors.Is(finding, journal.ErrNoRun) { // else it has been pruned
			err = errors.Join(err, finding)
		}
	}
	return err
}

// place is where the watch stands. The lock is held.
func (s *Served) place() place {
	p := place{Mark: s.mark, Open: []string{}}
	for _, r := range s.runs {
		p.Open = append(p.Open, r.ID)
	}
	return p
}

// save follows the telling of all that led to a place.
func (s *Served) save(p place) error {
	if s.saved.Open != nil && p.Mark == s.saved.Mark && slices.Equal(p.Open, s.saved.Open) {
		return nil
	}
	data, err := json.Marshal(p)
	if err == nil {
		err = durable.WriteFile(placePath(s.host.Config.Home), data)
	}
	if err == nil {
		s.saved = p
	}
	return err
}
