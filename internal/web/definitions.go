package web

import (
	"context"
	"net/http"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/internal/web/api"
)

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
	Commands    []string         `json:"commands,omitempty" jsonschema:"those that lead to a workflow"`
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

type sourceInput struct {
	definitionsInput
	Path string `query:"path" json:"-" jsonschema:"a path that /api/definitions gives"`
}

type source struct {
	Text string `json:"text"`
}

func (s *Server) source(_ context.Context, in sourceInput) (source, error) {
	p, err := s.project(in.Project)
	if err != nil {
		return source{}, err
	}
	for _, kind := range definitions.Kinds {
		for _, l := range p.Catalog.List(kind) {
			if l.File.Path == in.Path {
				return source{s.Host.Redactor.With(defaultsOf(l)).String(l.File.Text)}, nil
			}
		}
	}
	return source{}, api.Errorf(http.StatusNotFound, "%q is not among /api/definitions", in.Path)
}

// defaultsOf writes a workflow's defaults as variables, so that those of secret params can be hidden.
func defaultsOf(l definitions.Listing) (env []string) {
	if w, ok := l.Definition.(*definitions.Workflow); ok && w != nil {
		for _, p := range w.Params {
			text, _ := p.Default.(string)
			env = append(env, p.Key()+"="+text)
		}
	}
	return env
}

func (s *Server) definitionOf(l definitions.Listing) definition {
	f, hide := l.File, s.Host.Redactor.With(defaultsOf(l))
	d := definition{Kind: f.Kind, Name: f.Name, Tier: f.Tier, Path: f.Path, Trusted: f.Trusted, Active: l.Active, Commands: l.Commands, Description: hide.String(l.Description)}
	if err := l.Problems.Err(); err != nil {
		d.Problems = hide.String(err.Error())
	}
	if w, ok := l.Definition.(*definitions.Workflow); ok && w != nil {
		for _, p := range w.Params {
			enum, _ := hide.Data(p.Enum).([]any)
			d.Params = append(d.Params, param{p.Name.Value, p.Type, hide.String(p.Description), p.Required, hide.Data(p.Default), enum, p.Min, p.Max})
		}
	}
	return d
}
