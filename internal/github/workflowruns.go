package github

import (
	"context"
	"time"

	gh "github.com/google/go-github/v93/github"
)

// A WorkflowRun is one run of GitHub Actions.
type WorkflowRun struct {
	Workflow string `json:"workflow"`
	Title    string `json:"title"`
	Branch   string `json:"branch"`
	// Result is its conclusion in GitHub's words, or "" until it has one.
	Result  string    `json:"result"`
	URL     string    `json:"url"`
	Created time.Time `json:"created"`
	Updated time.Time `json:"updated"`
}

// WorkflowRuns returns the repository's latest hundred, newest first.
func (r *Repository) WorkflowRuns(ctx context.Context) (runs []WorkflowRun, err error) {
	page, _, err := r.api.Actions.ListRepositoryWorkflowRuns(ctx, r.owner, r.name, &gh.ListWorkflowRunsOptions{ListOptions: fullPages})
	if err != nil {
		return nil, r.explain(err)
	}
	for _, run := range page.WorkflowRuns {
		runs = append(runs, WorkflowRun{
			run.GetName(), run.GetDisplayTitle(), run.GetHeadBranch(), run.GetConclusion(), run.GetHTMLURL(), run.GetCreatedAt().Time, run.GetUpdatedAt().Time,
		})
	}
	return runs, nil
}
