package web

import (
	"errors"
	"net/http"

	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/launch"
	"github.com/fleet/fleet/internal/runs"
	"github.com/fleet/fleet/internal/web/access"
	"github.com/fleet/fleet/internal/web/api"
	"github.com/fleet/fleet/internal/web/replay"
)

// lockedDown allows nothing, and has the browser refuse to turn any string into markup.
const lockedDown = "default-src 'none'; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; trusted-types keeper"

func (s *Server) handler() http.Handler {
	mux := http.NewServeMux()
	for _, route := range s.routes() {
		mux.Handle(route.Method+" "+route.Path, s.guarded(needs(route), route.Serve))
	}
	mux.Handle("/", s.guarded(access.Read, func(_ http.ResponseWriter, r *http.Request) error {
		return api.Errorf(http.StatusNotFound, "there is no route %s %s; /api/openapi.json lists them", r.Method, r.URL.Path)
	}))
	addAssets(mux)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", lockedDown+"; frame-ancestors 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'")
		h.Set("Referrer-Policy", "no-referrer")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Cross-Origin-Opener-Policy", "same-origin")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		if err := s.guard.CheckSite(r); err != nil {
			s.refuse(w, err)
			return
		}
		mux.ServeHTTP(w, r)
	})
}

func needs(route api.Route) access.Right {
	switch {
	case route.Exchange:
		return access.Exchange
	case route.Method == http.MethodGet:
		return access.Read
	}
	return access.Act
}

func (s *Server) guarded(need access.Right, serve func(http.ResponseWriter, *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		err := s.guard.CheckToken(r, need)
		if err == nil {
			s.open.Add(1)
			defer s.open.Add(-1)
			err = serve(w, r)
			if r.URL.Path != healthPath { // every fleet command asks for that
				s.answered.Add(1)
			}
		}
		if err != nil {
			s.refuse(w, err)
		}
	}
}

func (s *Server) refuse(w http.ResponseWriter, err error) {
	api.Refuse(w, api.Error{Status: statusOf(err), Message: s.Host.Redactor.String(err.Error())})
}

func statusOf(err error) int {
	if known, ok := errors.AsType[*api.Error](err); ok {
		return known.Status
	} else if errors.Is(err, journal.ErrNoRun) || errors.Is(err, replay.ErrNoStep) {
		return http.StatusNotFound
	}
	_, usage := errors.AsType[runs.UsageError](err)
	switch command, ran := errors.AsType[*launch.Error](err); {
	case usage, ran && command.Code == 2:
		return http.StatusBadRequest
	case ran && command.Code == 3:
		return http.StatusForbidden
	}
	return http.StatusInternalServerError
}
