package github

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"time"

	gh "github.com/google/go-github/v93/github"
)

// dismissals are the usual labels that say no to an issue, and so vouch for nothing unless a request names them.
var dismissals = []string{"duplicate", "invalid", "spam", "wontfix"}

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

// A standing says whether someone trusted answers for an issue's text, or why not.
type standing int

const (
	unlabelled standing = iota
	edited
	vouched
)

// standingOf asks whether someone trusted wrote an issue, or labelled it as it now reads.
// The text was read first, so no edit that it holds can be missed.
func (r *Repository) standingOf(ctx context.Context, issue *gh.Issue) (standing, error) {
	if trusted, err := r.trusts(ctx, issue.User); trusted || err != nil {
		return vouched, err
	}
	labels := r.Labels
	if len(labels) == 0 {
		labels = labelNames(issue.Labels)
		if len(labels) == 0 || slices.ContainsFunc(dismissals, func(name string) bool { return hasLabel(labels, name) }) {
			return unlabelled, nil
		}
	}
	events, err := collect(r.api.Issues.ListIssueEventsIter(ctx, r.owner, r.name, issue.GetNumber(), &fullPages))
	if err != nil {
		return unlabelled, err
	}
	var renamed time.Time
	givings := map[string]*gh.IssueEvent{} // the last of each label
	for _, e := range events {
		if name := e.GetLabel().GetName(); e.GetEvent() == "labeled" && hasLabel(labels, name) {
			givings[name] = e
		} else if e.GetEvent() == "renamed" {
			renamed = e.GetCreatedAt().Time
		}
	}
	var last *gh.IssueEvent
	for _, e := range givings {
		if trusted, err := r.trusts(ctx, e.Actor); err != nil {
			return unlabelled, err
		} else if trusted && (last == nil || e.GetCreatedAt().After(last.GetCreatedAt().Time)) {
			last = e
		}
	}
	if last == nil {
		return unlabelled, nil
	}
	var rewritten time.Time
	if issue.GetUpdatedAt().After(last.GetCreatedAt().Time) {
		rewritten, err = r.lastEdit(ctx, issue)
	}
	if later(renamed, rewritten).After(last.GetCreatedAt().Time) {
		return edited, err
	}
	return vouched, err
}

// lastEdit returns when an issue's body was last edited, if ever. The REST API does not say.
func (r *Repository) lastEdit(ctx context.Context, issue *gh.Issue) (time.Time, error) {
	var data struct {
		Node struct{ LastEditedAt time.Time }
	}
	err := r.askGraphQL(ctx, "say when "+issue.GetHTMLURL()+" was edited",
		`query($id: ID!) { node(id: $id) { ... on Issue { lastEditedAt } } }`, issue.GetNodeID(), &data)
	return data.Node.LastEditedAt, err
}
