package runs

import (
	"strings"

	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/permission"
)

// Visit makes a Solo one that stands beside the person, and waits for no other run. Its agent
// has the rights that are returned, whatever the role, the settings or a bypass would give.
//
// Those are none unless the checkout is free. A visit that may write holds it until EndVisit,
// so that no run takes its edits for its own, and takes snapshots for diff and undo.
func (r *Run) Visit(wanted permission.Profile) (rights permission.Profile) {
	if wanted.Writes() && r.borrowCheckout() {
		rights = wanted
	}
	r.visitor = true
	r.setRights(rights)
	return rights
}

// borrowCheckout counts a lock that cannot be taken as one that is held.
func (r *Run) borrowCheckout() (got bool) {
	lock, _, err := r.checkoutLock(r.Workspace)
	if err != nil {
		return false
	}
	if got, _ = tryLock(lock, true); got {
		r.borrowed = lock
	}
	return got
}

// EndVisit lets go of the checkout, and reports whether Visit had taken it.
func (r *Run) EndVisit() (held bool) {
	if held = r.borrowed != nil; held {
		_ = r.borrowed.Close()
		r.borrowed = nil
	}
	return held
}

// recallVisit has the history of a conversation's turn count its agent as a writer, which its
// definition does not say. One that could only read has no snapshots, and so no changes.
func (r *Run) recallVisit() {
	if strings.HasPrefix(r.Starter, journal.TurnStarter) {
		r.setRights(permission.Profile{CanWrite: true})
	}
}

func (r *Run) setRights(rights permission.Profile) {
	SoloAgent(r.Machine.Plan).Role.Profile = rights
}
