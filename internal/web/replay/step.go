package replay

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/provider"
	"github.com/fleet/fleet/stages"
)

// maxShown bounds each value of a Detail, and maxTranscript the entries together.
const (
	maxShown      = 256 << 10
	maxTranscript = 8 << 20
)

// ErrNoStep is wrapped by the error for an address that the run has not come to.
var ErrNoStep = errors.New("the run has no such step")

// A Detail is all that is known of a step.
type Detail struct {
	Script     string           `json:"script,omitempty"`
	Inputs     any              `json:"inputs,omitempty"`
	Result     *Result          `json:"result,omitempty"`
	Steers     []string         `json:"steers,omitempty" jsonschema:"what a person told it while it ran"`
	Transcript []provider.Entry `json:"transcript,omitempty"`
	Log        Page             `json:"log" jsonschema:"the end of its log"`
	Omitted    []string         `json:"omitted,omitempty" jsonschema:"what was too large to give here"`
}

func (r *Reel) find(at string) (*step, error) {
	if err := r.catchUp(); err != nil {
		return nil, err
	} else if r.steps[at] == nil {
		return nil, fmt.Errorf("%w: %q", ErrNoStep, at)
	}
	return r.steps[at], nil
}

// Step describes the step with an address.
func (r *Reel) Step(at string) (*Detail, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	s, err := r.find(at)
	if err != nil {
		return nil, err
	}
	return r.detail(s)
}

func (r *Reel) detail(s *step) (*Detail, error) {
	d := &Detail{Script: r.hider().text(s.plan.Script)}
	inputs, result := constantInputs(s.plan), (*machine.Result)(nil)
	for _, e := range s.events {
		if len(e.Inputs) > 0 {
			inputs = e.Inputs
		}
		if e.Kind == machine.Steered && e.Result != nil {
			d.Steers = append(d.Steers, r.hider().text(e.Result.Message))
		} else if !e.Kind.Intervenes() {
			result = e.Result
		}
	}
	if called := r.frames[s.At]; called != nil && called.Concluded {
		result = &machine.Result{Failure: called.Failure, Output: called.Outputs}
	}
	if result != nil && r.run.SizeOf(result.Output) > 16*maxShown { // not worth reading only to be cut
		result = new(*result)
		result.Output, d.Omitted = nil, append(d.Omitted, "its output, which fleet show --events has")
	}
	var errs [4]error
	d.Inputs, errs[0] = r.inputs(inputs)
	d.Result, errs[1] = r.result(result)
	d.Log, errs[2] = r.page(s, 0)
	errs[3] = r.readTranscript(s, d)
	if d.Inputs = shorten(d.Inputs); d.Result != nil {
		d.Result.Output, d.Result.Text = shorten(d.Result.Output), cut(d.Result.Text)
	}
	return d, errors.Join(errs[:]...)
}

// constantInputs returns the inputs that the journal leaves to the plan.
func constantInputs(s *plan.Step) value.Value {
	if s.Inputs == nil || !s.Inputs.Constant() {
		return nil
	}
	data, _ := s.Inputs.Eval(nil) // constants cannot fail
	return value.Of(data)
}

// readTranscript passes over a line that is being written, or that a crash cut short.
func (r *Reel) readTranscript(s *step, d *Detail) error {
	file, err := os.Open(stages.TranscriptPath(r.run.Dir(), s.Address))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	lines, hide, size := bufio.NewScanner(file), r.hider(), 0
	for lines.Buffer(nil, maxTranscript); size < maxTranscript && lines.Scan(); size += len(lines.Bytes()) {
		var e provider.Entry
		if json.Unmarshal(lines.Bytes(), &e) == nil {
			e.Text, e.Why = cut(hide.String(e.Text)), hide.String(e.Why)
			d.Transcript = append(d.Transcript, e)
		}
	}
	if size >= maxTranscript || errors.Is(lines.Err(), bufio.ErrTooLong) {
		d.Omitted = append(d.Omitted, "the rest of the conversation, which the log has")
		return nil
	}
	return lines.Err()
}

// shorten turns data that is too long to show into the start of its text.
func shorten(data any) any {
	if text := value.Text(data); len(text) > maxShown {
		return cut(text)
	}
	return data
}

func cut(text string) string {
	if len(text) <= maxShown {
		return text
	}
	return fmt.Sprintf("%s… (%d bytes in all)", text[:maxShown], len(text))
}
