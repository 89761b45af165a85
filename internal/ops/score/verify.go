package score

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/github"
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/ops/ledger"
)

const (
	ciGrace    = time.Hour // after a task's end, in which its CI may begin
	ciPage     = 100       // the runs that are read of a repository
	maxChecked = 10        // of one agent's tasks
)

// A Check compares a task's claim of success with CI.
type Check struct {
	Task string `json:"task_id"`
	Type string `json:"task_type"`
	// Verdict is verified (CI passed), failed, unverified (no run has ended),
	// or unknown (a repository could not be read that far back).
	Verdict string `json:"verdict"`
}

// Claims returns an agent's latest successes of the last week at dispatched code and deploy tasks. Entries are newest first.
func Claims(entries []ledger.Entry, agent string, now time.Time) (claims []ledger.Entry) {
	for _, e := range entries {
		if e.Agent == agent && e.Kind == journal.Dispatched && e.Outcome == ledger.Success && e.Completed != nil &&
			(e.Type == "code" || e.Type == "deploy") && now.Sub(e.Dispatched).Hours() <= week && len(claims) < maxChecked {
			claims = append(claims, e)
		}
	}
	return claims
}

// CI is the recent runs of GitHub Actions in some repositories.
type CI struct {
	runs   [][]github.WorkflowRun
	unread bool
}

// ReadCI asks about every repository at once. With an error it returns what it could read.
func ReadCI(ctx context.Context, caller github.Caller, repos []config.Repo) (CI, error) {
	ci, faults := CI{runs: make([][]github.WorkflowRun, len(repos))}, make([]error, len(repos))
	var asking sync.WaitGroup
	for i, repo := range repos {
		asking.Go(func() {
			r, err := caller.Open(ctx, github.Request{Repo: repo.Repo})
			if err == nil {
				ci.runs[i], err = r.WorkflowRuns(ctx)
			}
			if err != nil {
				faults[i] = fmt.Errorf("%s: %w", repo.Repo, err)
			}
		})
	}
	asking.Wait()
	err := errors.Join(faults...)
	ci.unread = err != nil
	return ci, err
}

// Check looks at the runs that began between a claim's start and an hour after its end.
// Of each workflow on each branch, the latest that passed or failed counts.
func (ci CI) Check(claim ledger.Entry) Check {
	unknown, from, to := ci.unread, claim.Dispatched.Truncate(time.Second), claim.Completed.Add(ciGrace)
	var passed, failed bool
	for _, runs := range ci.runs {
		unknown = unknown || len(runs) >= ciPage && runs[len(runs)-1].Created.After(from)
		seen := map[[2]string]bool{}
		for _, run := range runs {
			line, conclusive := [2]string{run.Workflow, run.Branch}, slices.Contains([]string{"success", "failure", "timed_out", "startup_failure"}, run.Result)
			if conclusive && !seen[line] && !run.Created.Before(from) && !run.Created.After(to) {
				seen[line], passed, failed = true, passed || run.Result == "success", failed || run.Result != "success"
			}
		}
	}
	c := Check{claim.ID, claim.Type, "unverified"}
	switch {
	case failed:
		c.Verdict = "failed"
	case passed:
		c.Verdict = "verified"
	case unknown:
		c.Verdict = "unknown"
	}
	return c
}
