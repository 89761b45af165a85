package temporal

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/runs"
	"github.com/fleet/fleet/internal/temporal/flow"
)

const (
	idLength = 12
	everyRun = "WorkflowType = '" + flow.RunWorkflow + "' AND ExecutionStatus != 'ContinuedAsNew'"
	// lastAmong is how many runs are compared to find the last, since Temporal orders them by their ends.
	lastAmong = 20
)

func noRun(name string) error {
	return runs.Usage(fmt.Errorf("there is no run %q on Temporal; %w", name, journal.ErrNoRun))
}

// find returns the id that a prefix or "last" stands for.
func (s *Service) find(name string) (string, error) {
	var found []runs.Listing
	var err error
	switch {
	case name == "last":
		found, err = s.List(false, lastAmong)
	case !regexp.MustCompile(`^[0-9a-f]+$`).MatchString(name):
	case len(name) == idLength:
		return name, nil
	default:
		if found, err = s.search(everyRun+" AND WorkflowId STARTS_WITH '"+name+"'", 2, nil, nil); len(found) > 1 {
			return "", runs.Usage(fmt.Errorf("more than one run starts with %q; %w", name, journal.ErrNoRun))
		}
	}
	if err != nil {
		return "", err
	} else if len(found) == 0 {
		return "", noRun(name)
	}
	return found[0].Run, nil
}

// latestFile names the last run that was started here in a project, which Temporal's index may not have yet.
func (s *Service) latestFile(repository, prefix string) string {
	return filepath.Join(s.home, "latest", fmt.Sprintf("%.8x", sha256.Sum256([]byte(repository+"\n"+prefix))))
}

// List implements runs.Remote. Clones of one remote are one project.
func (s *Service) List(all bool, limit int) ([]runs.Listing, error) {
	here, err := s.project()
	if err != nil && !all {
		return nil, err
	}
	var known []runs.Listing
	if id, err := os.ReadFile(s.latestFile(here.address, here.Prefix)); err == nil {
		if l, err := s.describe(string(id)); err == nil { // it may be another service's
			known = append(known, l.Listing)
		}
	}
	return s.search(everyRun, limit, known, func(l flow.Listing) bool { return all || l.Repository == here.address && l.Prefix == here.Prefix })
}

// search adds the runs that a query finds, and that are wanted, to those that are known. It passes over any under another key.
func (s *Service) search(query string, limit int, known []runs.Listing, wanted func(flow.Listing) bool) ([]runs.Listing, error) {
	found, seen := append([]runs.Listing{}, known...), map[string]bool{}
	for _, l := range known {
		seen[l.Run] = true
	}
	for request := (&workflowservice.ListWorkflowExecutionsRequest{Query: query}); ; {
		page, err := s.ListWorkflow(s.ctx, request)
		if err != nil {
			return nil, err
		}
		for _, info := range page.GetExecutions() {
			if l, err := s.listing(info); err == nil && !seen[l.Run] && (wanted == nil || wanted(l)) {
				found, seen[l.Run] = append(found, l.Listing), true
			}
		}
		if request.NextPageToken = page.GetNextPageToken(); len(request.NextPageToken) == 0 || limit >= 0 && len(found) >= limit {
			break
		}
	}
	slices.SortStableFunc(found, func(a, b runs.Listing) int { return b.Started.Compare(a.Started) })
	if limit >= 0 {
		found = found[:min(limit, len(found))]
	}
	return found, nil
}

// describe returns a run's listing as it is now.
func (s *Service) describe(id string) (flow.Listing, error) {
	described, err := s.DescribeWorkflow(s.ctx, id, "")
	if errors.As(err, new(*serviceerror.NotFound)) {
		return flow.Listing{}, noRun(id)
	} else if err != nil {
		return flow.Listing{}, err
	}
	return s.listing(described.RawResponse.GetWorkflowExecutionInfo())
}

func (s *Service) listing(info *workflow.WorkflowExecutionInfo) (l flow.Listing, err error) {
	memo := info.GetMemo().GetFields()[flow.ListingMemo]
	if memo == nil {
		return l, noRun(info.GetExecution().GetWorkflowId())
	}
	err = s.Converter.FromPayload(memo, &l)
	if info.GetStatus() == enums.WORKFLOW_EXECUTION_STATUS_TERMINATED {
		l.Status, l.Reason, l.Stopped = machine.Cancelled, "", info.GetCloseTime().AsTime()
	}
	return l, err
}
