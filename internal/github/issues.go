package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	gh "github.com/google/go-github/v93/github"

	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/github/resource"
)

// Issues lists the issues that the request asks for. They come oldest first, so
// that one opened meanwhile moves none to another page.
func (r *Repository) Issues(ctx context.Context) ([]resource.Issue, error) {
	query := &gh.IssueListByRepoOptions{State: r.State, Labels: r.Labels, Sort: "created", Direction: "asc", ListOptions: fullPages}
	found, err := collect(r.api.Issues.ListByRepoIter(ctx, r.owner, r.name, query))
	if err != nil {
		return nil, r.explain(err)
	}
	issues := []resource.Issue{}
	for _, issue := range slices.DeleteFunc(found, (*gh.Issue).IsPullRequest) {
		if vouched, err := r.vouchedFor(ctx, issue); err != nil {
			return nil, r.explain(err)
		} else if vouched {
			issues = append(issues, issueOf(issue))
		}
	}
	return issues, nil
}

// trusts reports whether a user's words count. An author_association would not
// do: an organization's members need have no access to its repositories.
func (r *Repository) trusts(ctx context.Context, user *gh.User) (bool, error) {
	login := user.GetLogin()
	if writes, known := r.writers[login]; known || r.Trust == "anyone" || login == "" {
		return writes || r.Trust == "anyone", nil
	}
	level, _, err := r.api.Repositories.GetPermissionLevel(ctx, r.owner, r.name, url.PathEscape(login))
	if err != nil && !answered(err, http.StatusNotFound) {
		return false, err
	}
	r.writers[login] = level.GetPermission() == "admin" || level.GetPermission() == "write"
	return r.writers[login], nil
}

// vouchedFor reports whether someone trusted wrote an issue, or was the last to give it one of its labels.
func (r *Repository) vouchedFor(ctx context.Context, issue *gh.Issue) (bool, error) {
	if trusted, err := r.trusts(ctx, issue.User); trusted || err != nil || len(issue.Labels) == 0 {
		return trusted, err
	}
	events, err := collect(r.api.Issues.ListIssueEventsIter(ctx, r.owner, r.name, issue.GetNumber(), &fullPages))
	if err != nil {
		return false, err
	}
	givers := map[string]*gh.User{}
	for _, e := range events {
		if e.GetEvent() == "labeled" {
			givers[e.GetLabel().GetName()] = e.Actor
		}
	}
	for _, label := range labelNames(issue.Labels) {
		if len(r.Labels) > 0 && !hasLabel(r.Labels, label) {
			continue
		}
		if trusted, err := r.trusts(ctx, givers[label]); trusted || err != nil {
			return trusted, err
		}
	}
	return false, nil
}

func (r *Repository) issue(ctx context.Context) (out resource.IssueThread, err error) {
	issue, _, err := r.api.Issues.Get(ctx, r.owner, r.name, r.Number)
	if err != nil {
		return out, err
	}
	remarks, err := r.conversation(ctx)
	if err == nil {
		remarks, err = r.heeded(ctx, remarks)
	}
	return resource.IssueThread{Issue: issueOf(issue), Comments: commentsOf(remarks)}, err
}

func issueOf(issue *gh.Issue) resource.Issue {
	return resource.Issue{
		ID: issue.GetNumber(), Number: issue.GetNumber(), Title: issue.GetTitle(), Body: quoted("issue", issue.GetBody()),
		State: issue.GetState(), URL: issue.GetHTMLURL(), Author: issue.GetUser().GetLogin(), Labels: labelNames(issue.Labels),
	}
}

// quoted marks text as data where it comes in, so that it is marked wherever it goes.
func quoted(tag, text string) string {
	if text == "" {
		return ""
	}
	return value.Quote(tag, text)
}

func (r *Repository) label(ctx context.Context) (out resource.Labelled, err error) {
	labels, err := collect(r.api.Issues.ListLabelsByIssueIter(ctx, r.owner, r.name, r.Number, &fullPages))
	if err != nil {
		return out, err
	}
	out.Labels = []string{}
	for _, name := range labelNames(labels) {
		if !hasLabel(r.Remove, name) || hasLabel(r.Add, name) {
			out.Labels = append(out.Labels, name)
		} else if _, err := r.api.Issues.RemoveLabelForIssue(ctx, r.owner, r.name, r.Number, url.PathEscape(name)); err != nil {
			return out, fmt.Errorf("removing the label %q: %w", name, err)
		}
	}
	if missing := slices.DeleteFunc(slices.Clone(r.Add), func(name string) bool { return hasLabel(out.Labels, name) }); len(missing) > 0 {
		labels, _, err = r.api.Issues.AddLabelsToIssue(ctx, r.owner, r.name, r.Number, missing)
		out.Labels = labelNames(labels)
	}
	return out, err
}

func labelNames(labels []*gh.Label) []string {
	names := make([]string, len(labels))
	for i, label := range labels {
		names[i] = label.GetName()
	}
	return names
}

// hasLabel ignores case, as GitHub does.
func hasLabel(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}
