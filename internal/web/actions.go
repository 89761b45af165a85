package web

import (
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/internal/launch"
	"github.com/fleet/fleet/internal/runs"
	"github.com/fleet/fleet/internal/web/api"
)

// Every action is a command line. What a request says is only ever the VALUE of a word --NAME=VALUE
// whose name is fleet's own choice, or is looked up and replaced by what was found.

type outcome struct {
	Run string `json:"run" jsonschema:"the run that was started or acted on"`
}

type startInput struct {
	Workflow string                     `json:"workflow" jsonschema:"its name; never a path"`
	Project  string                     `json:"project,omitempty" jsonschema:"one of /api/projects; by default the first"`
	Params   map[string]json.RawMessage `json:"params,omitempty" jsonschema:"a string is read as the command line reads it"`
}

func (s *Server) start(_ context.Context, in startInput) (outcome, error) {
	p, err := s.project(in.Project)
	if err != nil {
		return outcome{}, err
	}
	if in.Workflow == "" || runs.IsPath(in.Workflow) || strings.ContainsAny(in.Workflow[:1], "-/") {
		return outcome{}, api.Errorf(http.StatusBadRequest, "%q is not the name of a workflow", in.Workflow)
	}
	w, err := p.Catalog.Workflow(in.Workflow)
	if err != nil {
		return outcome{}, runs.Usage(err)
	}
	words := slices.Concat(p.flags, []string{"run", in.Workflow})
	for _, name := range slices.Sorted(maps.Keys(in.Params)) {
		i := slices.IndexFunc(w.Params, func(p *definitions.Param) bool { return p.Key() == plan.Key(name) })
		if i < 0 {
			return outcome{}, api.Errorf(http.StatusBadRequest, "%s has no param %q", in.Workflow, name)
		}
		var text string
		if json.Unmarshal(in.Params[name], &text) != nil {
			text = string(in.Params[name])
		} else if string(in.Params[name]) == "null" {
			continue
		}
		words = append(words, "--"+w.Params[i].Key()+"="+text)
	}
	return s.launch(p.Workspace(), "start", words)
}

type rejectInput struct {
	runInput
	Stage   string `json:"stage,omitempty" jsonschema:"which stage, if more than one is waiting"`
	Comment string `json:"comment,omitempty"`
}

type approveInput struct {
	rejectInput
	Choice string `json:"choice,omitempty"`
}

type forkInput struct {
	runInput
	At string `json:"at" jsonschema:"the first STAGE or STAGE@VISIT to do again"`
}

func (s *Server) approve(_ context.Context, in approveInput) (outcome, error) {
	return s.drive("approve", in.Run, "--stage="+in.Stage, "--comment="+in.Comment, "--choice="+in.Choice)
}

func (s *Server) reject(_ context.Context, in rejectInput) (outcome, error) {
	return s.drive("reject", in.Run, "--stage="+in.Stage, "--comment="+in.Comment)
}

func (s *Server) resume(_ context.Context, in runInput) (outcome, error) {
	return s.drive("resume", in.Run)
}

func (s *Server) fork(_ context.Context, in forkInput) (outcome, error) {
	return s.drive("fork", in.Run, "--at="+in.At)
}

// cancel goes on if the client leaves.
func (s *Server) cancel(ctx context.Context, in runInput) (outcome, error) {
	run, err := s.find(in.Run)
	if err != nil {
		return outcome{}, err
	}
	var said strings.Builder
	code, err := s.call(run.Workspace, []string{"cancel", run.ID}).Run(context.WithoutCancel(ctx), io.Discard, &said)
	if code != 0 {
		err = &launch.Error{Code: code, Stderr: strings.TrimSpace(said.String())}
	}
	return outcome{run.ID}, err
}

func (s *Server) drive(command, name string, options ...string) (outcome, error) {
	run, err := s.find(name)
	if err != nil {
		return outcome{}, err
	}
	return s.launch(run.Workspace, command, append([]string{command, run.ID}, options...))
}

func (s *Server) launch(dir, action string, words []string) (outcome, error) {
	if slices.ContainsFunc(words, func(word string) bool { return strings.ContainsRune(word, 0) }) {
		return outcome{}, api.Errorf(http.StatusBadRequest, "text cannot hold a NUL")
	}
	started, err := s.call(dir, words).Start(s.Host.Config.Home, "serve/"+action)
	return outcome{started.Run}, err
}

// call names fleet's home in full, as the command runs in another folder.
func (s *Server) call(dir string, words []string) launch.Call {
	return launch.Call{Dir: dir, Words: words, Env: append(slices.Clip(s.Host.Env), "FLEET_HOME="+s.Host.Config.Home)}
}
