package retention

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/workspace"
)

// batch is how many runs are removed together. Each takes a descriptor for its lock.
const batch = 100

// A candidate is a run, or a folder that the journal has no run for.
type candidate struct {
	id      string
	run     *journal.Run // nil for such a folder
	stopped time.Time
	bytes   int64
	why     string // it goes
	kept    string // why it stays
	holdings
}

// removeRuns removes the runs that are due, oldest first. Those that must stay do not count towards the total.
func (p *pass) removeRuns(ctx context.Context) error {
	all, err := p.candidates(ctx)
	var total, removable int64
	for _, c := range all {
		if total += c.bytes; c.kept == "" {
			removable += c.bytes
		}
	}
	var going []*candidate
	for _, c := range all {
		if c.why = p.due(c.stopped, removable); slices.Contains(p.Discard, c.id) {
			c.why = "discarded"
		}
		if c.kept == "" && c.why != "" {
			going, removable = append(going, c), removable-c.bytes
		} else if c.kept != "" && cmp.Or(c.why, p.due(c.stopped, total)) != "" {
			p.report.Kept = append(p.report.Kept, Keeping{c.id, c.kept})
		}
	}
	gone := map[string]bool{}
	for some := range slices.Chunk(going, batch) {
		if ctx.Err() != nil {
			break
		}
		if !p.DryRun {
			var failure error
			some, failure = p.removeBatch(ctx, some)
			err = errors.Join(err, failure)
		}
		for _, c := range some {
			gone[c.id] = true
			p.report.Removed = append(p.report.Removed, Removal{What: "run", Run: c.id, Why: c.why, Bytes: c.bytes + p.trimmed[c.id].Bytes})
		}
	}
	p.report.Removed = slices.DeleteFunc(p.report.Removed, func(r Removal) bool { return r.What == "logs" && gone[r.Run] })
	return cmp.Or(ctx.Err(), err)
}

// candidates returns everything that is stored, oldest first.
func (p *pass) candidates(ctx context.Context) (all []*candidate, err error) {
	folders := p.folders() // first, so that a run that begins meanwhile is listed
	stored, err := p.store.All()
	if err != nil {
		return nil, err
	}
	trees, listed := newWorktrees(stored), map[string]bool{}
	for _, r := range stored {
		c := &candidate{id: r.ID, run: r, stopped: cmp.Or(r.Stopped, r.Started), kept: p.inUse(r)}
		if c.bytes, err = r.EventBytes(); err != nil {
			return nil, err
		}
		all, listed[r.ID] = append(all, c), true
	}
	for _, id := range folders {
		if !listed[id] && isStale(p.dir(id)) && p.store.Abandoned(id) {
			all = append(all, &candidate{id: id, stopped: changed(p.dir(id))})
		}
	}
	for _, c := range all {
		if c.bytes += measure(p.dir(c.id)).bytes; p.DryRun {
			c.bytes -= p.trimmed[c.id].Bytes
		}
		if c.kept == "" {
			c.kept = p.findWork(c)
		}
		if c.kept == "" {
			c.kept = trees.find(ctx, c)
		}
	}
	slices.SortStableFunc(all, func(a, b *candidate) int { return a.stopped.Compare(b.stopped) })
	return all, nil
}

// removeBatch returns those that went. A run's folder goes last, since it says where its refs are:
// if this is cut short, the next pass finds what is left.
func (p *pass) removeBatch(ctx context.Context, some []*candidate) (gone []*candidate, err error) {
	byRepository := map[string][]string{}
	for _, c := range some {
		if c.run != nil {
			if failure := c.run.Own(); errors.Is(failure, journal.ErrOwned) {
				continue
			} else if failure != nil {
				err = errors.Join(err, failure)
				continue
			}
			defer c.run.Close()
		}
		if p.findWork(c) != "" { // it was undone a moment ago
			continue
		}
		if failure := c.removeWorktrees(ctx); failure != nil {
			err = errors.Join(err, failure)
			continue
		}
		for _, repository := range c.repositories {
			byRepository[repository] = append(byRepository[repository], c.id)
		}
		gone = append(gone, c)
	}
	for repository, ids := range byRepository {
		if failure := workspace.DropRefs(ctx, repository, ids); failure != nil {
			err = errors.Join(err, fmt.Errorf("cannot remove snapshots from %s: %w", repository, failure))
			gone = slices.DeleteFunc(gone, func(c *candidate) bool { return slices.Contains(ids, c.id) })
		}
	}
	var ids []string
	for _, c := range gone {
		ids = append(ids, c.id)
	}
	if failure := p.store.Remove(ids); failure != nil {
		return nil, errors.Join(err, failure)
	}
	for _, id := range ids {
		err = errors.Join(err, p.remove(p.dir(id)))
	}
	return gone, err
}
