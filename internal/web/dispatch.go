package web

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/fleet/fleet/internal/launch"
	"github.com/fleet/fleet/internal/ops/dispatch"
	"github.com/fleet/fleet/internal/ops/ledger"
	"github.com/fleet/fleet/internal/ops/score"
	"github.com/fleet/fleet/internal/web/api"
)

// The words of a request come after "--" here, where none is read as a flag.

func (s *Server) trust(context.Context, api.None) ([]score.Agent, error) {
	p, err := s.project("")
	if err != nil {
		return nil, err
	}
	entries, err := ledger.Read(s.Host)
	return score.Agents(entries, &p.Config.Ops, time.Now()), err
}

type ledgerInput struct {
	Agent   string `query:"agent" json:"-"`
	Outcome string `query:"outcome" json:"-"`
	Type    string `query:"type" json:"-"`
	Stages  int    `query:"stages" json:"-" jsonschema:"1 to list the agent stages of workflows too"`
	Limit   int    `query:"limit" json:"-" jsonschema:"by default 50"`
}

func (s *Server) listTasks(_ context.Context, in ledgerInput) ([]ledger.Entry, error) {
	return ledger.List(s.Host, ledger.Filter{Agent: in.Agent, Outcome: in.Outcome, Type: in.Type, Stages: in.Stages > 0, Limit: cmp.Or(in.Limit, 50)})
}

type taskInput struct {
	Agent   string  `json:"agent" jsonschema:"a standing agent, a role or an agent type"`
	Prompt  string  `json:"prompt"`
	Type    string  `json:"type,omitempty" jsonschema:"code, review, research, deploy or qa"`
	Timeout float64 `json:"timeout,omitempty" jsonschema:"minutes; by default 30"`
	Project string  `json:"project,omitempty" jsonschema:"one of /api/projects; by default the first"`
}

type taskOutcome struct {
	outcome
	Task string `json:"task_id" jsonschema:"the same, as /log names it"`
}

func (s *Server) task(_ context.Context, in taskInput) (taskOutcome, error) {
	p, err := s.project(in.Project)
	if err != nil {
		return taskOutcome{}, err
	}
	words := []string{"task", "--yes", "--type=" + in.Type, fmt.Sprint("--timeout=", cmp.Or(in.Timeout, 30)), "--", in.Agent, in.Prompt}
	started, err := s.launch(p.Workspace(), "task", slices.Concat(p.flags, words))
	return taskOutcome{started, started.Run}, err
}

type steerInput struct {
	Agent   string `json:"agent" jsonschema:"a standing agent, a role or a run"`
	Message string `json:"message"`
	Stage   string `json:"stage,omitempty" jsonschema:"which stage of the run"`
	Project string `json:"project,omitempty" jsonschema:"one of /api/projects; by default the first"`
}

// steer goes on if the client leaves.
func (s *Server) steer(ctx context.Context, in steerInput) (done dispatch.Steered, _ error) {
	p, err := s.project(in.Project)
	if err != nil {
		return done, err
	} else if strings.ContainsRune(in.Agent+in.Message+in.Stage, 0) {
		return done, api.Errorf(http.StatusBadRequest, "text cannot hold a NUL")
	}
	var result, said bytes.Buffer
	words := slices.Concat(p.flags, []string{"steer", "--yes", "--json", "--stage=" + in.Stage, "--", in.Agent, in.Message})
	code, err := s.call(p.Workspace(), words).Run(context.WithoutCancel(ctx), &result, &said)
	if code != 0 {
		return done, &launch.Error{Code: code, Stderr: strings.TrimSpace(said.String())}
	} else if err == nil {
		err = json.Unmarshal(result.Bytes(), &done)
	}
	return done, err
}
