package mcp

import (
	"fmt"
	"sync"
	"time"

	"github.com/fleet/fleet/internal/provider"
	"github.com/fleet/fleet/internal/redact"
)

// retrySpacing is how long a server that failed to start is left out.
const retrySpacing = 30 * time.Second

// A Roster hands out a run's servers. Nothing waits for one that fails to
// start: it is left out for a while, and a later turn tries it again.
// It is safe for concurrent use.
type Roster struct {
	*Set
	retries  int
	redactor *redact.Redactor

	mu   sync.Mutex
	down map[string]outage
}

type outage struct {
	failures int
	last     time.Time
}

// NewRoster returns a Roster that gives a server up when it has failed that many retries in a row.
func NewRoster(set *Set, retries int, redactor *redact.Redactor) *Roster {
	return &Roster{Set: set, retries: retries, redactor: redactor, down: map[string]outage{}}
}

// Offer returns what a provider needs to start a server, unless it is not to be tried now.
func (r *Roster) Offer(s *Server) (_ provider.MCPServer, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	o, down := r.down[s.Name]
	return s.launch, s.State == Ready && (!down || o.failures <= r.retries && time.Since(o.last) >= retrySpacing)
}

// Failed records that a server did not start. It returns the reason without
// secrets, and with what happens next. Turns that fail together count once.
func (r *Roster) Failed(name, why string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	o, down := r.down[name]
	if !down || time.Since(o.last) >= retrySpacing {
		o = outage{o.failures + 1, time.Now()}
		r.down[name] = o
	}
	if s := r.byName[name]; s != nil {
		why = s.hide(r.redactor, why)
	}
	if o.failures > r.retries {
		return why + "; it is not tried again"
	}
	return fmt.Sprintf("%s; a later agent tries it again after %v (retry %d of %d)", why, retrySpacing, o.failures, r.retries)
}

// Served records that a turn which began at some time ended well, and so that
// each of its servers that has not failed since then works.
func (r *Roster) Served(servers []provider.MCPServer, began time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, s := range servers {
		if began.Sub(r.down[s.Name].last) >= retrySpacing {
			delete(r.down, s.Name)
		}
	}
}
