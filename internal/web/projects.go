package web

import (
	"cmp"
	"context"
	"net/http"
	"os"
	"slices"

	"github.com/fleet/fleet/definitions"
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

type definitionsInput struct {
	Project string `query:"project" json:"-" jsonschema:"one of /api/projects; by default the first"`
}

type definition struct {
	Kind        definitions.Kind `json:"kind"`
	Name        string           `json:"name"`
	Tier        definitions.Tier `json:"tier"`
	Path        string           `json:"path"`
	Trusted     bool             `json:"trusted"`
	Active      bool             `json:"active" jsonschema:"it wins its name and may load"`
	Problems    string           `json:"problems,omitempty" jsonschema:"why it is broken"`
	Description string           `json:"description"`
	Params      []param          `json:"params,omitempty" jsonschema:"of a workflow"`
}

type param struct {
	Name        string   `json:"name"`
	Type        string   `json:"type"`
	Description string   `json:"description,omitempty"`
	Required    bool     `json:"required,omitempty"`
	Default     any      `json:"default,omitempty"`
	Enum        []any    `json:"enum,omitempty"`
	Min         *float64 `json:"min,omitempty"`
	Max         *float64 `json:"max,omitempty"`
}

func (s *Server) listDefinitions(_ context.Context, in definitionsInput) (list []definition, err error) {
	p, err := s.project(in.Project)
	if err != nil {
		return nil, err
	}
	for _, kind := range definitions.Kinds {
		for _, l := range p.Catalog.List(kind) {
			list = append(list, s.definitionOf(l))
		}
	}
	return list, nil
}

func (s *Server) definitionOf(l definitions.Listing) definition {
	f, hide := l.File, s.Host.Redactor
	d := definition{Kind: f.Kind, Name: f.Name, Tier: f.Tier, Path: f.Path, Trusted: f.Trusted, Active: l.Active, Description: hide.String(l.Description)}
	if err := l.Problems.Err(); err != nil {
		d.Problems = hide.String(err.Error())
	}
	if w, ok := l.Definition.(*definitions.Workflow); ok && w != nil {
		for _, p := range w.Params {
			text, _ := p.Default.(string)
			fallback := hide.With([]string{p.Key() + "=" + text}).Data(p.Default)
			enum, _ := hide.Data(p.Enum).([]any)
			d.Params = append(d.Params, param{p.Name.Value, p.Type, hide.String(p.Description), p.Required, fallback, enum, p.Min, p.Max})
		}
	}
	return d
}
