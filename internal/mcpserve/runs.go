package mcpserve

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/launch"
	"github.com/fleet/fleet/internal/runs"
)

const (
	// starter marks the runs that agents have started.
	starter = "mcp"
	// exitRefused is the code of a command that trust or permissions forbid.
	exitRefused = 3
	// maxParam keeps a param within what Linux allows one argument.
	maxParam = 127 << 10

	defaultWait, maxWait = 20, 600
)

type patience struct {
	Wait *int `json:"wait_seconds,omitempty" jsonschema:"how long to wait for the run to stop: 0 to 600, by default 20"`
}

func (p patience) duration() (time.Duration, error) {
	if p.Wait == nil {
		return defaultWait * time.Second, nil
	} else if *p.Wait < 0 || *p.Wait > maxWait {
		return 0, fmt.Errorf("wait_seconds must be from 0 to %d", maxWait)
	}
	return time.Duration(*p.Wait) * time.Second, nil
}

type startInput struct {
	workflowInput
	Params map[string]any `json:"params,omitempty" jsonschema:"the params that the workflow declares"`
	patience
}

type runInput struct {
	Run string `json:"run" jsonschema:"a run's id, or last"`
}

type watchInput struct {
	runInput
	patience
}

type logsInput struct {
	runInput
	Stage string `json:"stage,omitempty" jsonschema:"only this stage, or this visit, as in fix@2"`
}

func (s *Server) run(ctx context.Context, in startInput) (string, error) {
	wait, err := in.duration()
	if err != nil {
		return "", err
	}
	words := []string{"mcp", "start", "--", in.Workflow}
	for name, given := range in.Params {
		if text := value.Text(given); len(text) > maxParam || strings.ContainsRune(text, 0) {
			return "", fmt.Errorf("the param %q must be text of at most %d KiB with no NUL; put it in a file, and name that", name, maxParam>>10)
		} else if given != nil {
			words = append(words, name, text)
		}
	}
	started, err := s.call(words...).Start(s.Host.Config.Home, starter)
	if refusal, ok := errors.AsType[*launch.Error](err); ok && refusal.Code == exitRefused {
		return "", fmt.Errorf("%s\nNothing ran. Only the user can permit this: tell them what it does, and ask", clipped(err.Error()))
	} else if err != nil {
		return "", errors.New(clipped(err.Error()))
	}
	return s.await(ctx, started.Run, wait)
}

func (s *Server) watch(ctx context.Context, in watchInput) (string, error) {
	wait, err := in.duration()
	if err != nil {
		return "", err
	}
	return s.await(ctx, in.Run, wait)
}

func (s *Server) await(ctx context.Context, name string, wait time.Duration) (string, error) {
	r, err := s.find(name)
	if err != nil {
		return "", err
	}
	ctx, stop := context.WithTimeout(ctx, wait)
	defer stop()
	for ctx.Err() == nil && r.Live() {
		select {
		case <-ctx.Done():
		case <-time.After(50 * time.Millisecond):
		}
	}
	return s.describe(r.ID)
}

// A stage leaves out its output, which null would misreport.
type stage struct {
	*runs.StageReport
	Output any `json:"output,omitempty"`
}

func (s *Server) describe(id string) (string, error) {
	r, err := s.Host.Load(id)
	if err != nil {
		return "", err
	}
	report, err := r.Report(false)
	if err != nil {
		return "", err
	}
	stages := make(map[string]stage, len(report.Stages))
	for name, s := range report.Stages {
		stages[name] = stage{StageReport: s}
	}
	text, err := json.Marshal(struct {
		Next string `json:"next,omitempty"`
		*runs.Report
		Outputs map[string]any   `json:"outputs"`
		Stages  map[string]stage `json:"stages"`
	}{nextStep(report.Status), report, report.Outputs, stages})
	if err != nil {
		return "", err
	}
	return fitJSON(string(text))
}

func nextStep(status machine.Status) string {
	switch status {
	case machine.Succeeded, machine.Cancelled:
		return ""
	case machine.Running:
		return "It has not finished; call watch."
	case machine.Failed:
		return "Call logs to see why it failed."
	}
	return "Only the user can carry it on, with fleet approve, reject or resume. Tell them what it waits for."
}

func (s *Server) logs(ctx context.Context, in logsInput) (string, error) {
	r, err := s.find(in.Run)
	if err != nil {
		return "", err
	}
	return s.command(ctx, &clip{keepsEnd: true}, "logs", "--", r.ID, in.Stage)
}

func (s *Server) runs(ctx context.Context, _ struct{}) (string, error) {
	return s.command(ctx, new(clip), "runs", "--limit=20")
}

// cancel goes on if the client leaves.
func (s *Server) cancel(ctx context.Context, in runInput) (string, error) {
	r, err := s.find(in.Run)
	if err != nil {
		return "", err
	} else if r.Starter != starter {
		return "", fmt.Errorf("run %s was not started through MCP, so only the user can cancel it", r.ID)
	}
	if _, err := s.command(context.WithoutCancel(ctx), new(clip), "cancel", r.ID); err != nil {
		return "", err
	}
	return s.describe(r.ID)
}

func (s *Server) find(name string) (*runs.Run, error) {
	r, err := s.Host.Open(name)
	if err == nil && r.Workspace != s.Host.Workspace() {
		return nil, fmt.Errorf("run %s belongs to another project", r.ID)
	}
	return r, err
}
