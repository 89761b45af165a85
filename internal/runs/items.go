package runs

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/intake"
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/workspace"
)

// itemProject names the project that a workspace's work items belong to. Linked worktrees share it.
func itemProject(dir string) string {
	checkout := workspace.Find(dir)
	within, err := filepath.Rel(checkout.Root, dir)
	if err != nil {
		return dir
	}
	return filepath.Join(repositoryID(checkout), within)
}

// claims are a run's stages.Claims.
type claims struct{ *Run }

// Claim first frees what ended runs were killed too soon to free.
func (c claims) Claim(claim journal.Claim) error {
	claim.Project = itemProject(c.Workspace)
	if err := c.host.settleAbandoned(claim.Project); err != nil {
		return err
	}
	return c.Run.Claim(claim)
}

// Inherit leaves alone the items that are done, and those that the fork's source holds.
func (c claims) Inherit(claim journal.Claim) error {
	claim.Limit, claim.MaxFailures = math.MaxInt, math.MaxInt
	if err := c.Claim(claim); err != nil {
		return err
	}
	items, err := c.host.store.Items(itemProject(c.Workspace))
	holders := map[string]string{}
	for _, item := range items {
		if item.Source == claim.Source && item.State == journal.Claimed && item.Run != c.ID && item.Run != c.Fork.Run {
			holders[item.Key] = item.Run
		}
	}
	for _, offer := range claim.Offers {
		if holder, held := holders[offer.Key]; held {
			return fmt.Errorf("run %s now holds the item %q; let it end, or fork at this stage to list the items again", holder, offer.Key)
		}
	}
	return err
}

func (h *Host) settleAbandoned(project string) error {
	store, err := h.Store()
	if err != nil {
		return err
	}
	holders, err := store.Holders(project)
	for _, id := range holders {
		if stored, err := store.Find(id, ""); err == nil && !stored.Live() {
			_ = h.settle(stored) // a damaged run keeps its items, and must not stop every other
		}
	}
	return err
}

func (r *Run) releaseItems() error {
	if !r.Ended() || !slices.ContainsFunc(everyStage(r.Machine.Plan), func(s *plan.Stage) bool { return s.Intake() != nil }) {
		return nil
	}
	return r.host.settle(r.Run)
}

// settle ends the claims of a run, if its events say that it has ended.
func (h *Host) settle(stored *journal.Run) error {
	held, err := stored.Holdings()
	if len(held) == 0 {
		return err
	}
	r, err := h.Open(stored.ID)
	if err != nil {
		return err
	}
	ledger := intake.NewLedger(r.Machine, r.Run)
	if err := r.CatchUp(ledger.Observe); err != nil || !r.Ended() {
		return err
	}
	if held, err = r.Holdings(); err != nil { // it may have gone on since the first look
		return err
	}
	settled, err := ledger.Settle(held)
	return errors.Join(err, r.Settle(settled))
}

// Items returns this project's work items that are claimed, are done, or have failed.
func (h *Host) Items() ([]journal.Item, error) {
	if h.Remote != nil {
		return h.Remote.Items()
	}
	project := itemProject(h.Workspace())
	if err := h.settleAbandoned(project); err != nil {
		return nil, err
	}
	return h.store.Items(project)
}

// ResetItems makes some of what Items returned as new.
func (h *Host) ResetItems(items []journal.Item) error {
	if h.Remote != nil {
		return h.Remote.ResetItems(items)
	}
	return h.store.Forget(itemProject(h.Workspace()), items)
}
