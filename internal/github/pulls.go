package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	gh "github.com/google/go-github/v93/github"

	"github.com/fleet/fleet/internal/github/resource"
)

// pullOfBranch returns the branch's open pull request, else its newest, else nil.
// Head names the branch as GitHub does, with the owner of origin, which may be a fork.
func (r *Repository) pullOfBranch(ctx context.Context) (_ *gh.PullRequest, head string, err error) {
	branch, err := r.branch(r.Request)
	if err != nil {
		return nil, "", err
	}
	owner, _, _ := strings.Cut(cmp.Or(r.originRepo, r.Repo), "/")
	head = owner + ":" + branch
	pulls, err := collect(r.api.PullRequests.ListIter(ctx, r.owner, r.name, &gh.PullRequestListOptions{State: "all", Head: head, ListOptions: fullPages}))
	if len(pulls) == 0 {
		return nil, head, err
	}
	return pulls[max(0, slices.IndexFunc(pulls, isOpen))], head, nil
}

func isOpen(pull *gh.PullRequest) bool { return pull.GetState() == "open" }

func (r *Repository) ownPull(ctx context.Context) (number int, err error) {
	pull, head, err := r.pullOfBranch(ctx)
	if err == nil && pull == nil {
		err = fmt.Errorf(`%s has no pull request in %s; open one first, or give "number"`, head, r.Repo)
	}
	return pull.GetNumber(), err
}

func (r *Repository) openPull(ctx context.Context) (out resource.Pull, err error) {
	pull, head, err := r.pullOfBranch(ctx)
	if err != nil {
		return out, err
	}
	commit, _ := r.head() // with none, no closed pull request is this work's
	switch {
	case pull == nil, !isOpen(pull) && pull.GetHead().GetSHA() != commit:
		pull, err = r.createPull(ctx, head)
	case isOpen(pull):
		pull, err = r.updatePull(ctx, pull)
	}
	if err != nil {
		return out, err
	}
	return pullOf(pull), nil
}

func (r *Repository) createPull(ctx context.Context, head string) (*gh.PullRequest, error) {
	base := r.Base
	if base == "" {
		repository, _, err := r.api.Repositories.Get(ctx, r.owner, r.name)
		if err != nil {
			return nil, err
		}
		base = repository.GetDefaultBranch()
	}
	pull, _, err := r.api.PullRequests.Create(ctx, r.owner, r.name, gh.CreatePullRequest{Title: &r.Title, Body: &r.Body, Head: head, Base: base, Draft: &r.Draft})
	if answered(err, http.StatusUnprocessableEntity) && strings.Contains(err.Error(), "already exists") {
		err = setback(Unavailable, "GitHub has a pull request for %s that it does not list yet", head)
	}
	return pull, err
}

// updatePull leaves alone what the request does not give.
func (r *Repository) updatePull(ctx context.Context, pull *gh.PullRequest) (_ *gh.PullRequest, err error) {
	body, base := cmp.Or(r.Body, pull.GetBody()), cmp.Or(r.Base, pull.GetBase().GetRef())
	if r.Title != pull.GetTitle() || body != pull.GetBody() || base != pull.GetBase().GetRef() {
		pull, _, err = r.api.PullRequests.Edit(ctx, r.owner, r.name, pull.GetNumber(), &gh.PullRequest{Title: &r.Title, Body: &body, Base: &gh.PullRequestBranch{Ref: &base}})
	}
	return pull, err
}

func (r *Repository) pull(ctx context.Context) (out resource.PullThread, err error) {
	pull, _, err := r.api.PullRequests.Get(ctx, r.owner, r.name, r.Number)
	if err != nil {
		return out, err
	}
	remarks, err := r.discussion(ctx)
	return resource.PullThread{Pull: pullOf(pull), Comments: commentsOf(remarks)}, err
}

func pullOf(pull *gh.PullRequest) resource.Pull {
	return resource.Pull{
		Number: pull.GetNumber(), Title: pull.GetTitle(), Body: quoted("pull-request", pull.GetBody()), State: pull.GetState(),
		URL: pull.GetHTMLURL(), Author: pull.GetUser().GetLogin(), Labels: labelNames(pull.Labels), Draft: pull.GetDraft(),
		Merged: pull.GetMerged() || pull.MergedAt != nil, // a list gives only the time
		Branch: pull.GetHead().GetRef(), Base: pull.GetBase().GetRef(), Head: pull.GetHead().GetSHA(),
	}
}

func (r *Repository) merge(ctx context.Context) (out resource.Merged, err error) {
	if out.Head = r.Head; out.Head == "" {
		if out.Head, err = r.head(); err != nil {
			return out, err
		}
	}
	pull, _, err := r.api.PullRequests.Get(ctx, r.owner, r.name, r.Number)
	if err != nil {
		return out, err
	}
	out.Number, out.URL, out.Commit = r.Number, pull.GetHTMLURL(), pull.GetMergeCommitSHA()
	moved := setback(Conflict, "the head of %s is no longer %s", out.URL, out.Head)
	switch {
	case pull.GetHead().GetSHA() != out.Head:
		return out, moved
	case pull.GetMerged():
		return out, nil
	case !isOpen(pull):
		return out, fmt.Errorf("%s is closed", out.URL)
	case pull.GetDraft():
		if err := r.markReady(ctx, pull); err != nil {
			return out, err
		}
	}
	result, _, err := r.api.PullRequests.Merge(ctx, r.owner, r.name, r.Number, "", &gh.PullRequestOptions{SHA: out.Head, MergeMethod: r.Method})
	switch refused := answered(err, http.StatusMethodNotAllowed); {
	case answered(err, http.StatusConflict):
		return out, moved
	case refused && (strings.Contains(err.Error(), "was modified") || strings.Contains(err.Error(), "in progress")):
		return out, setback(Unavailable, "GitHub is not ready to merge %s", out.URL)
	case refused && (strings.Contains(err.Error(), "not mergeable") || strings.Contains(err.Error(), "conflicts")):
		return out, setback(Conflict, "%s conflicts with its base", out.URL)
	}
	out.Commit = result.GetSHA()
	return out, err
}

// markReady uses GraphQL, as the REST API cannot change a draft.
func (r *Repository) markReady(ctx context.Context, pull *gh.PullRequest) error {
	return r.askGraphQL(ctx, "mark "+pull.GetHTMLURL()+" ready",
		`mutation($id: ID!) { markPullRequestReadyForReview(input: {pullRequestId: $id}) { pullRequest { isDraft } } }`, pull.GetNodeID(), nil)
}
