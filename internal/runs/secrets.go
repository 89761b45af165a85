package runs

import (
	"slices"
	"sync"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/internal/redact"
)

// maxStepSecrets bounds how many of the values in a run's `env` entries are
// hidden beyond their own step's log, since each slows all redaction.
const maxStepSecrets = 1000

// secrets are what a run's displays must hide, as far as its events have told.
type secrets struct {
	mu    sync.Mutex
	hide  *redact.Redactor // nil until it is first needed
	given map[string]bool  // to steps, as NAME=value
}

// Redactor hides the host's secrets, and the values with secret-looking names
// among the run's params and its steps' `env`. It learns more as steps start.
func (r *Run) Redactor() *redact.Redactor { return r.hiding(nil, nil) }

// learnSecrets must see each event before the machine does.
func (r *Run) learnSecrets(e machine.Event) {
	if e.Kind == machine.Started && len(e.Inputs) > 0 {
		if place := r.Machine.Locate(e.Address); place.Step == nil || !slices.ContainsFunc(place.Planned().KnownEnv(), redact.LooksSecret) {
			return
		}
	} else if e.Kind != machine.Began {
		return
	}
	data, _ := r.Decode(e.Inputs) // whatever needs them reports the damage
	in := plan.InputsOf(data)
	r.hiding(in.With, in.Env)
}

// hiding adds params and a step's variables to what is hidden.
func (r *Run) hiding(params map[string]any, env []string) *redact.Redactor {
	s := &r.secrets
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.hide == nil {
		s.hide, s.given = r.host.Redactor.With(asVariables(r.with)), map[string]bool{}
		for _, step := range Steps(r.Machine.Plan) {
			env = append(env, step.KnownEnv()...)
		}
	}
	more := asVariables(params)
	for _, variable := range env {
		if redact.LooksSecret(variable) && !s.given[variable] && len(s.given) < maxStepSecrets {
			s.given[variable], more = true, append(more, variable)
		}
	}
	if more != nil {
		s.hide = s.hide.With(more)
	}
	return s.hide
}

func asVariables(params map[string]any) (variables []string) {
	for name, param := range params {
		if text, ok := param.(string); ok {
			variables = append(variables, name+"="+text)
		}
	}
	return variables
}
