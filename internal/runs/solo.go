package runs

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/journal"
)

// A Solo is one prompt for one agent: a run of a single stage, whose output "report" is the reply.
type Solo struct {
	Workflow string // what listings call the run
	Agent    string // a member of the crew, a role or an agent type
	Prompt   string
	// Model and Provider replace the role's, if they are set.
	Model, Provider string
	// ReadOnly takes away the rights that the role has.
	ReadOnly bool
	// Apart has an agent that edits work in a worktree of its own, and merge that
	// when it succeeds. Any number of such runs can be at work in one checkout.
	Apart bool
	// Timeout replaces the usual limit, unless it is 0.
	Timeout time.Duration

	remote bool // its provider is a gateway
}

const soloStage = "work"

// SoloAgent returns the one step in the plan of a Solo.
func SoloAgent(p *plan.Plan) *plan.Step { return p.Root.Stages[0].Steps[0] }

const soloText = `---
params: { prompt: { required: true } }
stages:
  - %s
outputs: { report: "{{ stages.work.output }}" }
---
`

// CompileSolo returns the plan of a Solo, or why it may not run.
func (h *Host) CompileSolo(s Solo) (*plan.Plan, error) {
	type rights struct {
		Level int `json:"privilegeLevel"`
	}
	stage := struct {
		Name      string   `json:"name"`
		Agents    []string `json:"agents"`
		Prompt    string   `json:"prompt"`
		Session   string   `json:"session"` // so that the machine keeps its name
		Model     string   `json:"model,omitempty"`
		Provider  string   `json:"provider,omitempty"`
		Fallback  string   `json:"fallback,omitempty"`
		Timeout   string   `json:"timeout,omitempty"`
		Idle      string   `json:"idleTimeout,omitempty"`
		Once      bool     `json:"once,omitempty"`
		Overrides *rights  `json:"permissionOverrides,omitempty"`
	}{Name: soloStage, Agents: []string{s.Agent}, Prompt: "{{ params.prompt }}", Session: "continue", Model: literal(s.Model), Provider: literal(s.Provider)}
	if s.Timeout > 0 {
		stage.Timeout = s.Timeout.String()
	}
	if s.remote { // it may work in silence, it goes on if fleet dies, and no other agent can stand in for it
		stage.Idle, stage.Once, stage.Fallback = (2 * s.Timeout).String(), true, stage.Provider
	}
	if s.ReadOnly {
		stage.Overrides = new(rights)
	}
	text, _ := json.Marshal(stage) // it holds only strings and numbers
	p, err := h.CompileText(s.Workflow, fmt.Sprintf(soloText, text))
	if err == nil && len(p.Refusals) > 0 {
		err = RefusedError{p.Refusals.Sorted()}
	}
	return p, err
}

// literal keeps text from being read as a template.
func literal(text string) string { return strings.ReplaceAll(text, "{{", `{{ "{{" }}`) }

// NewSolo is New for a Solo.
func (h *Host) NewSolo(s Solo, flags []config.Flag) (*Run, error) {
	p, err := h.CompileSolo(s)
	if err != nil {
		return nil, err
	}
	return h.newSolo(s, p, flags, nil)
}

func (h *Host) newSolo(s Solo, p *plan.Plan, flags []config.Flag, dispatch *journal.Dispatch) (*Run, error) {
	r, err := h.newRun(p, map[string]any{"prompt": s.Prompt}, flags, dispatch)
	if err == nil {
		r.Solo, r.Apart = true, s.Apart && SoloAgent(p).Edits()
	}
	return r, err
}

// Conversation returns the provider's name for the conversation of a Solo that has succeeded.
func (r *Run) Conversation() string {
	return r.Machine.Root().Stages[0].Sessions["0"] // of its only step
}

// With returns the host under other settings, with its definitions read afresh.
// It shares the journal, and is not to be closed.
func (h *Host) With(c *config.Config, starter string) (*Host, error) {
	store, err := h.Store()
	other := NewHost(c, h.Dir, h.Env)
	other.Starter, other.store = starter, store
	return other, err
}

// mergeTurn returns the ways for a run that works apart to take its checkout: by trying, and by waiting.
func mergeTurn(ctx context.Context, lock *flock.Flock, w Watcher) (try func() bool, await func() error) {
	var said sync.Once
	began := sync.OnceValue(time.Now)
	try = func() bool {
		got, err := tryLock(lock, true)
		if err != nil {
			said.Do(func() { w.Note(fmt.Sprint("cannot take the checkout to merge: ", err)) })
		} else if !got && time.Since(began()) > 2*time.Second { // another's merge is sooner done
			said.Do(func() { w.Note("waiting to merge until another run has finished with the checkout") })
		}
		return got
	}
	return try, func() error { return awaitLock(ctx, lock, true, keepWaiting) }
}
