package github

import (
	"context"
	"slices"

	gh "github.com/google/go-github/v93/github"

	"github.com/fleet/fleet/internal/github/resource"
)

func (r *Repository) checks(ctx context.Context) (out resource.Checks, err error) {
	ref := r.Ref
	if ref == "" {
		if ref, err = r.head(); err != nil {
			return out, err
		}
	}
	runs, err := collect(r.api.Checks.ListCheckRunsForRefIter(ctx, r.owner, r.name, ref, &gh.ListCheckRunsOptions{ListOptions: fullPages}))
	if err != nil {
		return out, err
	}
	statuses, err := collect(r.api.Repositories.ListCombinedStatusIter(ctx, r.owner, r.name, ref, &fullPages))
	out = resource.Checks{Status: "none", Checks: []resource.Check{}}
	add := func(name, state, url, summary string) {
		out.Checks = append(out.Checks, resource.Check{Name: name, Status: checkStatus(state), URL: url, Summary: quoted("check", summary)})
	}
	for _, run := range runs {
		add(run.GetName(), run.GetConclusion(), run.GetHTMLURL(), run.GetOutput().GetSummary())
	}
	for _, status := range statuses {
		add(status.GetContext(), status.GetState(), status.GetTargetURL(), status.GetDescription())
	}
	for _, status := range []string{"passed", "pending", "failed"} {
		if slices.ContainsFunc(out.Checks, func(c resource.Check) bool { return c.Status == status }) {
			out.Status = status
		}
	}
	return out, err
}

// checkStatus reads a check run's conclusion, or a status's state.
func checkStatus(state string) string {
	switch state {
	case "", "pending":
		return "pending"
	case "success", "neutral", "skipped":
		return "passed"
	}
	return "failed"
}
