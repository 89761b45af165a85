package github

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	gh "github.com/google/go-github/v93/github"

	"github.com/fleet/fleet/internal/github/resource"
)

// markerOpening starts the hidden last line of each comment that fleet makes.
const markerOpening = "\n\n<!-- fleet "

// A remark is a comment of any kind, with its body as it was written.
type remark struct {
	resource.Comment
	id     int64
	user   *gh.User
	at     time.Time
	commit string // that a review is of
}

// key is unique among remarks: each kind has its own ids.
func (m remark) key() string { return fmt.Sprint(m.Kind, " ", m.id) }

func (m remark) isFleets() bool {
	return strings.Contains(m.Body, markerOpening) && strings.HasSuffix(m.Body, " -->")
}

func (r *Repository) comment(ctx context.Context) (out resource.Posted, err error) {
	if strings.TrimSpace(r.Body) == "" {
		return out, errors.New("the comment is empty")
	}
	marker := markerOpening + r.Visit + " -->"
	remarks, err := r.conversation(ctx)
	if err != nil {
		return out, err
	}
	if i := slices.IndexFunc(remarks, func(m remark) bool { return strings.Contains(m.Body, strings.TrimSpace(marker)) }); i >= 0 {
		return resource.Posted{ID: remarks[i].id, URL: remarks[i].URL}, nil
	}
	made, _, err := r.api.Issues.CreateComment(ctx, r.owner, r.name, r.Number, gh.IssueCommentRequest{Body: r.Body + marker})
	return resource.Posted{ID: made.GetID(), URL: made.GetHTMLURL()}, err
}

// conversation returns the plain comments of an issue or a pull request.
func (r *Repository) conversation(ctx context.Context) (remarks []remark, err error) {
	comments, err := collect(r.api.Issues.ListCommentsIter(ctx, r.owner, r.name, r.Number, &gh.IssueListCommentsOptions{ListOptions: fullPages}))
	for _, c := range comments {
		remarks = append(remarks, remark{
			Comment: resource.Comment{Kind: "comment", Body: c.GetBody(), URL: c.GetHTMLURL()},
			id:      c.GetID(), user: c.User, at: c.GetCreatedAt().Time,
		})
	}
	return remarks, err
}

// discussion returns all that trusted people have submitted on a pull request, oldest first.
func (r *Repository) discussion(ctx context.Context) ([]remark, error) {
	// Reviews come first, so that none is seen without its comments.
	reviews, err := collect(r.api.PullRequests.ListReviewsIter(ctx, r.owner, r.name, r.Number, &fullPages))
	if err != nil {
		return nil, err
	}
	inline, err := collect(r.api.PullRequests.ListCommentsIter(ctx, r.owner, r.name, r.Number, &gh.PullRequestListCommentsOptions{ListOptions: fullPages}))
	if err != nil {
		return nil, err
	}
	remarks, err := r.conversation(ctx)
	if err != nil {
		return nil, err
	}
	unsent := map[int64]bool{}
	for _, v := range reviews {
		if unsent[v.GetID()] = v.GetState() == "PENDING"; !unsent[v.GetID()] {
			remarks = append(remarks, remark{
				Comment: resource.Comment{Kind: "review", Body: v.GetBody(), URL: v.GetHTMLURL(), State: strings.ToLower(v.GetState())},
				id:      v.GetID(), user: v.User, at: v.GetSubmittedAt().Time, commit: v.GetCommitID(),
			})
		}
	}
	for _, c := range inline {
		if !unsent[c.GetPullRequestReviewID()] {
			remarks = append(remarks, remark{
				Comment: resource.Comment{Kind: "inline", Body: c.GetBody(), URL: c.GetHTMLURL(), Path: c.GetPath(), Line: c.GetLine()},
				id:      c.GetID(), user: c.User, at: c.GetCreatedAt().Time,
			})
		}
	}
	slices.SortStableFunc(remarks, func(a, b remark) int { return a.at.Compare(b.at) })
	return r.heeded(ctx, remarks)
}

// heeded returns the remarks of those who are trusted.
func (r *Repository) heeded(ctx context.Context, remarks []remark) (kept []remark, err error) {
	for _, m := range remarks {
		if trusted, err := r.trusts(ctx, m.user); err != nil {
			return nil, err
		} else if trusted {
			kept = append(kept, m)
		}
	}
	return kept, nil
}

func commentsOf(remarks []remark) []resource.Comment {
	comments := make([]resource.Comment, len(remarks))
	for i, m := range remarks {
		m.Author, m.Body = m.user.GetLogin(), quoted("comment", m.Body)
		comments[i] = m.Comment
	}
	return comments
}
