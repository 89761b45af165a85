package plan

import (
	"maps"
	"slices"
	"time"

	"github.com/fleet/fleet/engine/value"
)

// DefaultTimeout limits an agent, a command or a gate that sets no limit.
const DefaultTimeout = 30 * time.Minute

// The keys of the map that a Step's Inputs yield. They are stored with runs.
const (
	InPrompt      = "prompt"
	InValue       = "value"
	InWith        = "with"
	InWait        = "wait"
	InTimeout     = "timeout"
	InPhaseLimit  = "phaseTimeout" // of a call: its steps' timeout, where they have none
	InMayEdit     = "mayEdit"
	InMayAdd      = "mayAdd"
	InDeadline    = "deadline" // added by the driver
	InUntil       = "until"    // added by the driver
	inEnv         = "env"
	inStdin       = "stdin"
	inDir         = "dir"
	inModel       = "model"
	inProvider    = "provider"
	inFallback    = "fallback"
	inEffort      = "effort"
	inIdleTimeout = "idleTimeout"
	inChoices     = "choices"
	inWork        = "work"
	inDiff        = "diff"
	inURL         = "url"
	inBase        = "base"
)

// Inputs are a step's templates once evaluated. Each kind uses a few.
type Inputs struct {
	Prompt                  string // also a question or a rubric
	Model, Provider, Effort string
	Fallback                string
	MayEdit, MayAdd         []string
	Work, Diff              string // what a judge is shown

	Env        []string
	Stdin, Dir string

	Value   any            // of a set or a check; a webhook's body
	With    map[string]any // a workflow's params
	Choices []string
	URL     string
	Base    string // of a worktree

	Timeout, IdleTimeout time.Duration
	// Until ends a wait. Deadline ends a question, or all the work of a called workflow.
	Until, Deadline time.Time
}

// InputsOf reads the value of a Step's Inputs.
func InputsOf(data any) Inputs {
	m, _ := data.(map[string]any)
	text := func(key string) string { return value.Text(m[key]) }
	in := Inputs{
		Prompt: text(InPrompt), Model: text(inModel), Provider: text(inProvider), Effort: text(inEffort), Fallback: text(inFallback),
		MayEdit: textsOf(m[InMayEdit]), MayAdd: textsOf(m[InMayAdd]), Work: text(inWork), Diff: text(inDiff),
		Stdin: text(inStdin), Dir: text(inDir), Value: m[InValue], Choices: textsOf(m[inChoices]), URL: text(inURL),
		Base: text(inBase), Timeout: millisOf(m[InTimeout]), IdleTimeout: millisOf(m[inIdleTimeout]),
		Until: timeOf(m[InUntil]), Deadline: timeOf(m[InDeadline]),
	}
	in.With, _ = m[InWith].(map[string]any)
	if env, ok := m[inEnv].(map[string]any); ok {
		for _, name := range slices.Sorted(maps.Keys(env)) {
			in.Env = append(in.Env, name+"="+value.Text(env[name]))
		}
	}
	return in
}

// KnownEnv returns a step's env as NAME=value, with no value where it depends on the run.
func (s *Step) KnownEnv() (env []string) {
	for _, f := range s.Inputs.Fields() {
		if f.Key == inEnv {
			for _, variable := range f.Value.Fields() {
				env = append(env, variable.Key+"="+value.Text(variable.Value.known()))
			}
		}
	}
	return env
}

// HasDefaultLimit reports whether one try at the step is timed even if nothing says so.
func (s *Step) HasDefaultLimit() bool { return s.IsProcess() || s.Kind == Intake || s.Kind == GitHub }

func textsOf(data any) (texts []string) {
	items, _ := data.([]any)
	for _, item := range items {
		texts = append(texts, value.Text(item))
	}
	return texts
}

func millisOf(data any) time.Duration {
	ms, _ := data.(int)
	return time.Duration(ms) * time.Millisecond
}

func timeOf(data any) time.Time {
	if ms, ok := data.(int); ok {
		return time.UnixMilli(int64(ms))
	}
	return time.Time{}
}

// Settings shape one visit to a stage. They are stored with runs.
type Settings struct {
	Retries     int    `json:"retries,omitempty"`
	Concurrency int    `json:"concurrency,omitempty"`
	Required    int    `json:"required,omitempty"`
	Parallel    bool   `json:"parallel,omitempty"`
	Tentative   bool   `json:"tentative,omitempty"`
	Artifact    string `json:"artifact,omitempty"`
}

// SettingsOf reads the value of a Stage's Settings.
func SettingsOf(data any) (s Settings) {
	m, _ := data.(map[string]any)
	s.Retries, _ = m["retries"].(int)
	s.Concurrency, _ = m["concurrency"].(int)
	s.Required, _ = m["required"].(int)
	s.Parallel, _ = m["parallel"].(bool)
	s.Tentative, _ = m["tentative"].(bool)
	s.Artifact, _ = m["artifact"].(string)
	return s
}
