package runs

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/redact"
)

// A Listing is a run in brief.
type Listing struct {
	Run       string         `json:"run"`
	Workflow  string         `json:"workflow"`
	Status    machine.Status `json:"status"`
	Reason    string         `json:"reason"`
	Usage     machine.Usage  `json:"usage"`
	Workspace string         `json:"workspace"`
	Started   time.Time      `json:"started"`
	Stopped   time.Time      `json:"stopped,omitzero"`
}

// ListingOf describes a run without reading its events.
func ListingOf(r *journal.Run) Listing {
	return Listing{r.ID, r.Workflow, r.Status, r.Reason, r.Usage, r.Workspace, r.Started, r.Stopped}
}

// A Report is a run in full, with its secrets redacted.
type Report struct {
	Listing
	Message   string                  `json:"message,omitempty"`
	Fork      *Origin                 `json:"fork,omitempty"`
	Team      string                  `json:"team,omitempty"` // the team's commit
	Outputs   map[string]any          `json:"outputs"`
	Stages    map[string]*StageReport `json:"stages"`
	Waiting   []WaitReport            `json:"waiting,omitempty"`
	Reverted  []RevertReport          `json:"reverted,omitempty"`
	Artifacts []ArtifactReport        `json:"artifacts,omitempty"`
	Worktrees []WorktreeReport        `json:"worktrees,omitempty"`
}

// A StageReport is a stage of the run's own workflow.
type StageReport struct {
	Status   machine.Status `json:"status"`
	Reason   machine.Reason `json:"reason"`
	Message  string         `json:"message,omitempty"`
	Visits   int            `json:"visits"`
	Output   any            `json:"output"`
	ExitCode *int           `json:"exitCode,omitempty"`
	Reverted []string       `json:"reverted,omitempty"`
}

// A WaitReport is a step that is held.
type WaitReport struct {
	Stage   string       `json:"stage"`
	For     machine.Hold `json:"for"`
	Message string       `json:"message"`
	Choices []string     `json:"choices,omitempty"`
}

// A RevertReport names protected files that were put back.
type RevertReport struct {
	Stage   string   `json:"stage"`
	Paths   []string `json:"paths"`
	Reapply string   `json:"reapply"`
}

// An ArtifactReport names a saved text.
type ArtifactReport struct {
	Name string `json:"name"`
	Path string `json:"path"`
}

// Report describes the run as far as it has been read. Stages' outputs, which
// may be large, are left out unless asked for.
func (r *Run) Report(stageOutputs bool) (*Report, error) {
	m, root, hide := r.Machine, r.Machine.Root(), r.Redactor()
	report := &Report{Listing: ListingOf(r.Run), Team: r.Team, Fork: r.origin(), Outputs: map[string]any{}, Stages: map[string]*StageReport{}, Worktrees: r.worktrees()}
	if report.Usage = m.Usage; r.Ended() {
		report.Status, report.Reason = m.Status, r.reason(m.Status)
	}
	if report.Message = hide.String(root.Failure.Message); root.Culprit != "" {
		report.Message = root.Culprit + ": " + report.Message
	}
	outputs, err := r.Decode(root.Outputs)
	if err != nil {
		return nil, err
	}
	if outputs, ok := hide.Data(outputs).(map[string]any); ok {
		report.Outputs = outputs
	}
	for _, s := range root.Workflow.Stages {
		if report.Stages[s.Name], err = r.stageReport(&root.Stages[s.Index], report.Status, hide, stageOutputs); err != nil {
			return nil, err
		}
	}
	for _, revert := range m.Reverts {
		report.Reverted = append(report.Reverted, RevertReport{revert.At.String(), revert.Paths, revert.Reapply})
	}
	for _, name := range slices.Sorted(maps.Keys(m.Artifacts)) {
		report.Artifacts = append(report.Artifacts, ArtifactReport{name, r.artifactPath(name)})
	}
	waits, err := r.Waits()
	for _, w := range waits {
		report.Waiting = append(report.Waiting, WaitReport{w.At.String(), w.Hold, hide.String(w.Message), w.Choices})
		if s := report.Stages[w.At.Stage]; w.At.Path == "" {
			s.Status = machine.Waiting
		}
	}
	return report, err
}

// Waits lists what the run is waiting for.
func (r *Run) Waits() ([]engine.Wait, error) { return engine.Waits(r.Machine, r) }

func (r *Run) stageReport(s *machine.Stage, run machine.Status, hide *redact.Redactor, withOutput bool) (_ *StageReport, err error) {
	report := &StageReport{Visits: s.Visits}
	switch s.Phase {
	case machine.Settled:
		report.Status, report.Reason, report.Message = s.Status, s.Failure.Reason, hide.String(s.Failure.Message)
	case machine.Idle:
		report.Status = machine.Pending
	default:
		report.Status = run
	}
	last := cmp.Or(s.Last, &machine.Result{})
	if report.ExitCode, report.Reverted = last.ExitCode, last.Reverted; withOutput {
		report.Output, err = r.Decode(last.Output)
		report.Output = hide.Data(report.Output)
	}
	return report, err
}

// Text returns a result's text.
func (r *Run) Text(result *machine.Result) (string, error) {
	text, err := r.Decode(result.AsText())
	return value.Text(text), err
}
