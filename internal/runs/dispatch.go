package runs

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/ops/policy"
	"github.com/fleet/fleet/internal/suggest"
)

// maxTitle is how many characters of a task's prompt the log keeps.
const maxTitle = 500

// A Task is a prompt for a standing agent, a member of the crew, a role or an agent type.
type Task struct {
	Agent, Type, Prompt string
	// Scope is the command that sends it, as the constitution names it.
	Scope   string
	Timeout time.Duration
}

// A CheckedTask is a Task that may be sent.
type CheckedTask struct {
	Task
	solo Solo
	plan *plan.Plan
}

// CheckTask compiles a task, or says why it may not be sent.
func (h *Host) CheckTask(t Task) (CheckedTask, error) {
	s := Solo{Workflow: t.Scope, Agent: t.Agent, Timeout: t.Timeout, Apart: t.Scope == policy.Parallel}
	if _, s.remote = h.Config.Ops.Agent(t.Agent); s.remote {
		s.Agent, s.Provider, s.Apart = "custom", gatewayPrefix+t.Agent, false
	}
	p, err := h.CompileSolo(s)
	_, lookup := h.Catalog.Role(s.Agent)
	if _, missing := errors.AsType[*definitions.NotFoundError](lookup); missing && p == nil {
		names := definitions.AgentTypes
		for _, a := range h.Config.Ops.Standing() {
			names = append([]string{a.Name}, names...)
		}
		err = Usage(fmt.Errorf("there is no agent in config.json and no role called %q%s", t.Agent, suggest.Hint(t.Agent, names)))
	}
	if err == nil {
		err = h.checkAgents(p, true)
	}
	if err == nil {
		s.Prompt, err = policy.Of(h.Config).Apply(t.Scope, t.Agent, t.Type, t.Prompt)
	}
	return CheckedTask{t, s, p}, err
}

// NewTask is New for a task.
func (h *Host) NewTask(t CheckedTask, flags []config.Flag) (*Run, error) {
	if h.Remote != nil {
		return nil, Usage(errors.New("a task runs on this computer, and cannot go to Temporal"))
	}
	r, err := h.newSolo(t.solo, t.plan, flags, &journal.Dispatch{Gateway: t.solo.remote})
	if err != nil {
		return nil, err
	}
	if _, _, err := findProvider(h.Config, cmp.Or(t.solo.Provider, SoloAgent(t.plan).Role.Provider)); err != nil {
		r.Close() // that would be no failure of the agent's
		return nil, err
	}
	var title string
	if !h.Config.Retention.TranscriptsOff {
		title = fmt.Sprintf("%.*s", maxTitle, h.Redactor.String(t.Prompt))
	}
	r.BeginWork(journal.Work{Step: soloStage, Latest: soloStage, Agent: t.Agent, Type: t.Type, Title: title, Kind: journal.Dispatched, Began: r.Started.UnixMilli()})
	return r, nil
}

// atGateway reports whether the run is a task that leaves the checkout alone.
func (r *Run) atGateway() bool { return r.Dispatch != nil && r.Dispatch.Gateway }
