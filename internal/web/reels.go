package web

import (
	"slices"
	"sync"

	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/web/replay"
)

const maxReels = 8

// reels keeps the runs that were last looked at, so that each is replayed once.
type reels struct {
	mu     sync.Mutex
	recent []keptReel // oldest first
}

type keptReel struct {
	run  string
	open func() (*replay.Reel, error)
}

func (s *Server) find(name string) (*journal.Run, error) {
	store, err := s.Host.Store()
	if err != nil {
		return nil, err
	}
	return store.Find(name, s.Host.Workspace())
}

func (s *Server) reel(name string) (*replay.Reel, error) {
	run, err := s.find(name)
	if err != nil {
		return nil, err
	}
	reel, err := s.reels.use(keptReel{run.ID, sync.OnceValues(func() (*replay.Reel, error) { return replay.Open(s.Host, run.ID) })}).open()
	if err != nil { // it may pass
		s.reels.forget(run.ID)
	}
	return reel, err
}

func (r *reels) forget(run string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.recent = slices.DeleteFunc(r.recent, func(kept keptReel) bool { return kept.run == run })
}

// use returns the reel that is kept for a run, which is this one if there was none.
func (r *reels) use(reel keptReel) keptReel {
	r.mu.Lock()
	defer r.mu.Unlock()
	if i := slices.IndexFunc(r.recent, func(kept keptReel) bool { return kept.run == reel.run }); i >= 0 {
		reel = r.recent[i]
		r.recent = slices.Delete(r.recent, i, i+1)
	} else if len(r.recent) == maxReels {
		r.recent = slices.Delete(r.recent, 0, 1)
	}
	r.recent = append(r.recent, reel)
	return reel
}
