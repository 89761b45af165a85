package web

import (
	"cmp"
	"context"
	"net/http"
	"os"
	"slices"

	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/runs"
	"github.com/fleet/fleet/internal/web/api"
)

// listProjects gives the server's own first, then those that have runs and still exist.
func (s *Server) listProjects(context.Context, api.None) ([]string, error) { return s.projects() }

func (s *Server) projects() ([]string, error) {
	store, err := s.Host.Store()
	if err != nil {
		return nil, err
	}
	others, err := store.Projects()
	return append([]string{s.Host.Workspace()}, slices.DeleteFunc(others, func(dir string) bool {
		_, gone := os.Stat(dir)
		return gone != nil || dir == s.Host.Workspace()
	})...), err
}

// A project is a folder's definitions as they are now, with the flags that its runs are given.
type project struct {
	*runs.Host
	flags []string
}

func (s *Server) project(dir string) (p project, err error) {
	known, err := s.projects()
	if err != nil {
		return p, err
	}
	var flags []config.Flag
	if dir = cmp.Or(dir, known[0]); dir == known[0] {
		flags = s.Flags
	} else if !slices.Contains(known, dir) {
		return p, api.Errorf(http.StatusNotFound, "%q is not among /api/projects", dir)
	}
	for _, f := range flags {
		p.flags = append(p.flags, f.String())
	}
	c, _, err := config.Load(flags, s.Host.Getenv)
	if err == nil {
		p.Host = runs.NewHost(c, dir, s.Host.Env)
	}
	return p, err
}
