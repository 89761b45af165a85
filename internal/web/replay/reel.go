package replay

import (
	"slices"
	"sync"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/diagram"
	"github.com/fleet/fleet/internal/redact"
	"github.com/fleet/fleet/internal/runs"
)

// A Reel follows one run. All that it gives out is redacted. It is safe for concurrent use.
type Reel struct {
	mu  sync.Mutex
	run *runs.Run
	*fold
	events []*machine.Event
	head   *Head // nil when it is out of date
}

// A Listing is a run in brief, with what started it.
type Listing struct {
	runs.Listing
	Starter string `json:"starter,omitempty" jsonschema:"such as schedule/ID/TIME, session/ID/WORKER/ or turn/ID/N/; none for a person's command"`
}

// A Head is how a run stands now.
type Head struct {
	Listing
	Message string            `json:"message,omitempty"`
	Fork    *runs.Origin      `json:"fork,omitempty"`
	Params  any               `json:"params"`
	Outputs map[string]any    `json:"outputs"`
	Waiting []runs.WaitReport `json:"waiting,omitempty"`
}

// Ended reports whether the run is over for good.
func (h *Head) Ended() bool { return h.Status.Ended() }

// An Update is what has happened since some event.
type Update struct {
	Head    *Head    `json:"head"`
	Moments []Moment `json:"moments"`
}

// A Film is a whole run so far.
type Film struct {
	Update
	Graphs []diagram.Graph `json:"graphs" jsonschema:"of its workflow, then of those that it may call"`
}

// Open finds a run, as runs.Host.Open does.
func Open(host *runs.Host, name string) (*Reel, error) {
	run, err := host.Open(name)
	if err != nil {
		return nil, err
	}
	return &Reel{run: run, fold: newFold(run.Machine)}, nil
}

// catchUp reads the status first, so that it is never newer than the events.
func (r *Reel) catchUp() error {
	status, summary := r.run.Status, r.run.Summary
	if err := r.run.Refresh(); err != nil {
		return err
	}
	if status != r.run.Status || summary.Reason != r.run.Reason || !summary.Stopped.Equal(r.run.Stopped) {
		r.head = nil
	}
	return r.run.CatchUpThrough(func(e machine.Event) error {
		err := r.apply(&e)
		if err == nil {
			r.head, r.events = nil, append(r.events, &e)
		}
		return err
	})
}

// Since returns the moments after the first seq. Its Head is the same pointer for as long as nothing changes.
func (r *Reel) Since(seq int) (Update, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	err := r.catchUp()
	if err == nil && r.head == nil {
		r.head, err = r.readHead()
	}
	return Update{r.head, slices.Clip(r.moments[min(seq, len(r.moments)):])}, err
}

func (r *Reel) readHead() (*Head, error) {
	report, err := r.run.Report(false)
	if err != nil {
		return nil, err
	}
	hide := r.hider()
	for i, w := range report.Waiting {
		report.Waiting[i].Message, report.Waiting[i].Choices = hide.text(w.Message), hide.texts(w.Choices)
	}
	params, err := r.run.Params()
	return &Head{Listing{report.Listing, r.run.Starter}, hide.text(report.Message), report.Fork, hide.Data(params), report.Outputs, report.Waiting}, err
}

// Film returns all of the run so far.
func (r *Reel) Film() (film Film, err error) {
	if film.Update, err = r.Since(0); err != nil {
		return film, err
	}
	for _, w := range r.workflows {
		film.Graphs = append(film.Graphs, graphOf(w, r.hider()))
	}
	return film, nil
}

// graphOf drops a label that holds a secret, as shortening may have cut that in two.
func graphOf(w *plan.Workflow, hide hider) diagram.Graph {
	g := diagram.Of(w)
	for i := range g.Stages {
		node := &g.Stages[i]
		s := w.Stage(node.Name)
		source := value.Text(s.Def.Ask.Data())
		for _, step := range s.Steps {
			source += "\n" + step.Script
		}
		if hide.String(source) != source {
			node.Does = string(s.Steps[0].Kind)
		}
		node.Does, node.Notes = hide.String(node.Does), hide.texts(node.Notes)
		for j, route := range node.Routes {
			node.Routes[j].When = hide.String(route.When)
		}
	}
	return g
}

// A hider makes a run's text fit to show.
type hider struct{ *redact.Redactor }

func (r *Reel) hider() hider { return hider{r.run.Redactor()} }

func (h hider) text(s string) string { return h.String(redact.Printable(s)) }

func (h hider) texts(list []string) (shown []string) {
	for _, s := range list {
		shown = append(shown, h.text(s))
	}
	return shown
}
