package flow

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/temporal/ferry"
)

// maxPage keeps the answer to a query well under Temporal's limit.
const maxPage = 1 << 20

// Values are a run's large values. They never change, so a replay may read them.
type Values interface {
	value.Blobs
	// Name returns the key that Put would.
	Name(content []byte) string
}

// must fails this turn of the workflow, which Temporal then tries again, on any worker.
// An error that came and went must never decide what a run does.
func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

func check(err error) { must(0, err) }

// Put implements engine.Journal. What a replay would store is there already.
func (r *run) Put(content []byte) (string, error) {
	values := must(r.values())
	if workflow.IsReplaying(r.ctx) {
		return values.Name(content), nil
	}
	return must(values.Put(content)), nil
}

// Get implements engine.Journal.
func (r *run) Get(key string) ([]byte, error) { return must(must(r.values()).Get(key)), nil }

// Commit implements engine.Journal. Temporal's history is what makes the events durable; these copies are for readers.
func (r *run) Commit(events []machine.Event) error {
	for i := range events {
		r.note(Entry{Event: &events[i]})
	}
	return nil
}

// Requests implements engine.Journal.
func (r *run) Requests() (answers []machine.Event, _ error) {
	answers, r.answers = r.answers, nil
	return answers, nil
}

func (r *run) note(e Entry) {
	parcel := must(Pack(r, e))
	r.entries, r.entryBytes = append(r.entries, parcel), r.entryBytes+len(parcel.Data)
}

func (r *run) trace(t Traces) {
	if len(t.Log)+len(t.Patch)+len(t.Notices) > 0 {
		r.note(Entry{Step: &t})
	}
}

func (r *run) archived() int {
	if len(r.Segments) == 0 {
		return 0
	}
	return r.Segments[len(r.Segments)-1].End
}

// archive makes a Segment of the entries, which is stored apart if it is over a size.
func (r *run) archive(inline int) {
	r.Segments = append(r.Segments, Segment{r.archived(), r.archived() + len(r.entries), must(pack(r, r.entries, inline))})
	r.entries = nil
}

// view answers ViewQuery for a reader that has so many entries.
func (r *run) view(since int) (View, error) {
	v := r.standing
	v.Segments = slices.DeleteFunc(slices.Clone(r.Segments), func(s Segment) bool { return s.End <= since })
	size := 0
	for _, e := range r.entries[min(max(since-r.archived(), 0), len(r.entries)):] {
		if v.More = size > maxPage; v.More {
			break
		}
		v.Entries, size = append(v.Entries, e), size+len(e.Data)+len(e.Key)
	}
	return v, nil
}

// Now implements engine.World.
func (r *run) Now() time.Time { return workflow.Now(r.ctx) }

// Tree implements engine.World.
func (r *run) Tree(s engine.Space) string { return r.Heads[s.Branch].Tree }

// Fact implements engine.World.
func (r *run) Fact(s engine.Space, name string) (string, error) {
	head := cmp.Or(r.Trials[s.Branch], r.Heads[s.Branch])
	if s == (engine.Space{}) {
		s = engine.Space{Dir: Place(r.spec.Run, Workspace), Branch: r.Start.Branch, Base: r.Start.Head, Tree: r.Start.Tree}
	}
	switch name {
	case "id":
		return r.spec.Run, nil
	case "workspace":
		return s.Dir, nil
	case "scratch":
		return Place(r.spec.Run, Scratch), nil
	case "branch":
		return s.Branch, nil
	case "base":
		return s.Base, nil
	case "diff":
		return r.diff(s.Tree, head)
	}
	return "", fmt.Errorf("run has no field %q", name)
}

func (r *run) diff(since string, head ferry.Snapshot) (string, error) {
	if since == head.Tree {
		return "", nil
	}
	r.publish(machine.Running, "", true) // queries are answered while the loop waits here
	a, err := r.ask(r.ctx, DiffActivity, r.Teams[""].Worker, Pair{ferry.Snapshot{Tree: since}, head})
	if err != nil {
		return "", errors.New(describe(err))
	}
	text, err := (&value.Decoder{Blobs: r}).Decode(a.Diff)
	return value.Text(text), err
}
