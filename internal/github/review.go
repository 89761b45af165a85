package github

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/fleet/fleet/internal/durable"
	"github.com/fleet/fleet/internal/github/resource"
)

func (r *Repository) review(ctx context.Context) (out resource.Review, err error) {
	thread, _, err := r.api.PullRequests.Get(ctx, r.owner, r.name, r.Number)
	if err != nil {
		return out, err
	}
	remarks, err := r.discussion(ctx)
	if err != nil {
		return out, err
	}
	given, err := r.readGiven()
	if err != nil {
		return out, err
	}
	isOld := func(m remark) bool { return given[m.key()] != "" && given[m.key()] != r.Visit }
	pull := pullOf(thread)
	out = resource.Review{Verdict: verdict(pull, remarks, isOld), Number: pull.Number, URL: pull.URL, Head: pull.Head, Merged: pull.Merged}
	if out.Verdict == "" {
		return out, setback(NoVerdict, "%s needs a review", pull.URL)
	}
	fresh := slices.DeleteFunc(remarks, func(m remark) bool { return isOld(m) || m.isFleets() })
	for _, m := range fresh {
		given[m.key()] = r.Visit
	}
	out.Comments = commentsOf(fresh)
	record, _ := json.Marshal(given) // strings always encode
	return out, durable.WriteFile(r.givenFile(), record)
}

// verdict judges a pull request's head, or returns "" if nobody has yet.
func verdict(pull resource.Pull, remarks []remark, isOld func(remark) bool) string {
	switch {
	case pull.Merged:
		return "approved"
	case pull.State != "open":
		return "closed"
	}
	latest := map[string]remark{}
	for _, m := range remarks {
		switch login := m.user.GetLogin(); {
		case m.Kind != "review":
		case m.State != "commented":
			latest[login] = m
		case login == pull.Author && !isOld(m): // an author has no other way to ask
			m.State = "changes_requested"
			latest[login] = m
		}
	}
	approved, blocked := false, false
	for _, m := range latest {
		switch {
		case m.commit != pull.Head:
		case m.State == "changes_requested" && !isOld(m):
			return "changes"
		case m.State == "changes_requested":
			blocked = true
		case m.State == "approved":
			approved = true
		}
	}
	if approved && !blocked {
		return "approved"
	}
	return ""
}

// givenFile records which visit each remark was given to. A visit that is
// repeated is given its own again.
func (r *Repository) givenFile() string {
	return filepath.Join(r.StateDir, "reviews", strings.ToLower(r.Repo), strconv.Itoa(r.Number)+".json")
}

func (r *Repository) readGiven() (map[string]string, error) {
	given := map[string]string{}
	record, err := os.ReadFile(r.givenFile())
	if errors.Is(err, fs.ErrNotExist) {
		return given, nil
	} else if err != nil {
		return nil, err
	}
	return given, json.Unmarshal(record, &given)
}
