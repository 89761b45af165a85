package github

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	gh "github.com/google/go-github/v93/github"

	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/github/resource"
)

// Issues lists the issues that the request asks for. They come oldest first, so
// that one opened meanwhile moves none to another page. Warn hears of those that a collaborator's label did not vouch for.
func (r *Repository) Issues(ctx context.Context, warn func(string)) ([]resource.Issue, error) {
	query := &gh.IssueListByRepoOptions{State: r.State, Labels: r.Labels, Sort: "created", Direction: "asc", ListOptions: fullPages}
	found, err := collect(r.api.Issues.ListByRepoIter(ctx, r.owner, r.name, query))
	if err != nil {
		return nil, r.explain(err)
	}
	issues, doubted := []resource.Issue{}, map[standing][]string{}
	for _, issue := range slices.DeleteFunc(found, (*gh.Issue).IsPullRequest) {
		if s, err := r.standingOf(ctx, issue); err != nil {
			return nil, r.explain(err)
		} else if s == vouched {
			issues = append(issues, issueOf(issue))
		} else {
			doubted[s] = append(doubted[s], fmt.Sprint("#", issue.GetNumber()))
		}
	}
	if numbers := doubted[edited]; numbers != nil {
		warn("passes over outsiders' issues that were edited after they were labelled; read them, and label them again: " + strings.Join(numbers, " "))
	}
	if n := len(doubted[unlabelled]); n > 0 && len(r.Labels) == 0 {
		warn(fmt.Sprintf("passes over outsiders' issues (%d) that no collaborator has labelled for work", n))
	}
	return issues, nil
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
