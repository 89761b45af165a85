package items

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"

	"github.com/fleet/fleet/internal/journal"
)

const (
	// claimsAtOnce keeps an update small.
	claimsAtOnce = 500
	// answerWithin leaves time for a worker to die with the workflow, and another to take it up.
	answerWithin = time.Minute
)

// A Book is the work items of one project, as the runs of one task queue have them.
type Book struct {
	client    client.Client
	queue, id string
}

// Open returns the Book of a folder of a repository, whether that is reached by SSH or HTTPS.
func Open(c client.Client, queue, repository, prefix string) Book {
	repository = regexp.MustCompile(`^(\w+://)?([^/]*@)?|(\.git)?/*$`).ReplaceAllString(repository, "")
	name := fmt.Sprintf("%q %q %q", queue, strings.Replace(repository, ":", "/", 1), prefix)
	return Book{c, queue, fmt.Sprintf("%s/%.8x", workflowName, sha256.Sum256([]byte(name)))}
}

func (b Book) change(ctx context.Context, c change) (claimed []string, err error) {
	ctx, cancel := context.WithTimeout(ctx, answerWithin)
	defer cancel()
	start := client.StartWorkflowOptions{ID: b.id, TaskQueue: b.queue, WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING}
	update, err := b.client.UpdateWithStartWorkflow(ctx, client.UpdateWithStartWorkflowOptions{
		StartWorkflowOperation: b.client.NewWithStartWorkflowOperation(start, workflowName, table{}),
		UpdateOptions:          client.UpdateWorkflowOptions{UpdateName: changeUpdate, Args: []any{c}, WaitForStage: client.WorkflowUpdateStageCompleted},
	})
	if err == nil {
		err = update.Get(ctx, &claimed)
	}
	return claimed, err
}

func (b Book) read(ctx context.Context) (t table, err error) {
	ctx, cancel := context.WithTimeout(ctx, answerWithin)
	defer cancel()
	reply, err := b.client.QueryWorkflowWithOptions(ctx, &client.QueryWorkflowWithOptionsRequest{
		WorkflowID: b.id, QueryType: listQuery, QueryRejectCondition: enums.QUERY_REJECT_CONDITION_NOT_OPEN,
	})
	switch {
	case isNotFound(err):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("no worker of the task queue %q answers for the work items: %w", b.queue, err)
	case reply.QueryRejected.GetStatus() == enums.WORKFLOW_EXECUTION_STATUS_CONTINUED_AS_NEW:
		return b.read(ctx)
	case reply.QueryRejected != nil: // it was ended from outside, and the next change begins anew
		return nil, nil
	}
	err = reply.QueryResult.Get(&t)
	return t, err
}

// current is read, after it has freed the items of runs that were ended from outside fleet.
func (b Book) current(ctx context.Context) (table, error) {
	t, err := b.read(ctx)
	var freed []entry
	over := map[string]bool{}
	for _, e := range t {
		if e.State != journal.Claimed {
			continue
		} else if _, asked := over[e.Run]; !asked {
			if over[e.Run], err = b.isOver(ctx, e.Run); err != nil {
				return nil, err
			}
		}
		if e.State = journal.Free; over[e.Run] {
			freed = append(freed, e)
		}
	}
	if len(freed) == 0 {
		return t, err
	} else if _, err := b.change(ctx, change{Settle: freed}); err != nil {
		return nil, err
	}
	return b.read(ctx)
}

func (b Book) isOver(ctx context.Context, run string) (bool, error) {
	described, err := b.client.DescribeWorkflow(ctx, run, "")
	if isNotFound(err) {
		return true, nil
	} else if err != nil {
		return false, err
	}
	status := described.RawResponse.GetWorkflowExecutionInfo().GetStatus()
	return status != enums.WORKFLOW_EXECUTION_STATUS_RUNNING && status != enums.WORKFLOW_EXECUTION_STATUS_CONTINUED_AS_NEW, nil
}

// Claim gives a step of a run the offers that it may have. Those that it holds already are among them.
func (b Book) Claim(ctx context.Context, run string, c journal.Claim) (given []journal.Offer, err error) {
	t, err := b.current(ctx)
	if err != nil {
		return nil, err
	}
	var wanted []entry
	places, offers := t.places(), map[string]journal.Offer{}
	for _, offer := range c.Offers {
		e := entry{Source: c.Source, Key: offer.Key, Run: run, Step: c.Step}
		_, again := offers[e.Key]
		if i, known := places[e.id()]; !again && (!known || t[i].isOpenTo(e, c.MaxFailures)) {
			wanted, offers[e.Key] = append(wanted, e), offer
		}
	}
	for len(wanted) > 0 && len(given) < c.Limit { // another run may be first to any of them
		n := min(len(wanted), c.Limit-len(given), claimsAtOnce)
		keys, err := b.change(ctx, change{Claim: wanted[:n], MaxFailures: c.MaxFailures})
		if wanted = wanted[n:]; err != nil {
			return nil, err
		}
		for _, key := range keys {
			given = append(given, offers[key])
		}
	}
	return given, nil
}

// Items returns those that are claimed, are done, or have failed, in the journal's order.
func (b Book) Items(ctx context.Context) ([]journal.Item, error) {
	t, err := b.current(ctx)
	list := make([]journal.Item, len(t))
	for i, e := range t {
		list[i] = journal.Item(e)
	}
	slices.SortFunc(list, func(a, b journal.Item) int {
		return cmp.Or(cmp.Compare(a.Source, b.Source), len(a.Key)-len(b.Key), cmp.Compare(a.Key, b.Key))
	})
	return list, err
}

// Settle ends claims, giving each item its State and Failures.
func (b Book) Settle(ctx context.Context, items []journal.Item) error {
	_, err := b.change(ctx, change{Settle: entries(items)})
	return err
}

// Forget makes items as new, unless they are claimed.
func (b Book) Forget(ctx context.Context, items []journal.Item) error {
	_, err := b.change(ctx, change{Forget: entries(items)})
	return err
}

func entries(items []journal.Item) (list []entry) {
	for _, item := range items {
		list = append(list, entry(item))
	}
	return list
}

func isNotFound(err error) bool {
	_, ok := errors.AsType[*serviceerror.NotFound](err)
	return ok
}
