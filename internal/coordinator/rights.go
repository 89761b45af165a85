package coordinator

import (
	"context"
	"fmt"

	"github.com/fleet/fleet/internal/permission"
	"github.com/fleet/fleet/internal/progress"
	"github.com/fleet/fleet/internal/runs"
)

// holdsCheckout is what a coordinator that may edit must know before it waits for others.
const holdsCheckout = "Until you reply, you hold the checkout: no workflow and no worker that writes can finish, so do not wait for one."

// leadRights never include a shell. To edit is by leave, and no more than a worker may.
func leadRights(h *runs.Host) permission.Profile {
	if !h.Config.Session.InlineEdit {
		return permission.Profile{}
	}
	worker := workerRights(h)
	return permission.Profile{CanWrite: worker.CanWrite, WriteScopes: worker.WriteScopes}
}

// workerRights are what the settings leave to an agent of the widest type.
func workerRights(h *runs.Host) permission.Profile {
	rights, _ := h.Policy().Profile("general-purpose") // what is refused is left out
	return rights
}

// endVisit frees the checkout after a turn, and says how to undo its edits: turns are not among the runs that are listed.
func (s *Session) endVisit(r *runs.Run) {
	if !r.EndVisit() || r.Machine.Root() == nil {
		return
	}
	var d runs.Diff
	past, err := s.options.Host.LoadPast(r.ID)
	if err == nil {
		d, err = past.Diff(context.WithoutCancel(s.ctx), "", false)
	}
	if err != nil {
		s.tell(Notice, fmt.Sprintf("cannot tell what the coordinator changed in run %s: %v", r.ID, err))
	} else if len(d.Files) > 0 {
		s.tell(Notice, fmt.Sprintf("the coordinator changed %s; see fleet diff %s, and fleet undo %[2]s", progress.Count(len(d.Files), "file"), r.ID))
	}
}
