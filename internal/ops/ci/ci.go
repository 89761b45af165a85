// Package ci says how GitHub Actions stands in the repositories of the settings.
package ci

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/github"
	"github.com/fleet/fleet/internal/runs"
)

const (
	shown  = 3  // the latest runs of a repository, beside any that make it red
	atOnce = 16 // GitHub limits concurrent requests
)

// A Repo is how one repository stands.
type Repo struct {
	Name    string               `json:"name"`
	Repo    string               `json:"repo"`
	OK      bool                 `json:"ok" jsonschema:"it was read, and is not red"`
	Status  string               `json:"status" jsonschema:"green, red, running, none or unknown"`
	Message string               `json:"message,omitempty"`
	Runs    []github.WorkflowRun `json:"runs"`
}

// Read asks about those whose name or repository holds filter, in any case. It fails only if ctx ends.
func Read(ctx context.Context, h *runs.Host, filter string) ([]Repo, error) {
	chosen := slices.DeleteFunc(slices.Clone(h.Config.Ops.Repos), func(r config.Repo) bool {
		return !strings.Contains(strings.ToLower(r.Name+"\n"+r.Repo), strings.ToLower(filter))
	})
	repos := make([]Repo, len(chosen))
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i, r := range chosen {
		group.Go(func() error {
			repos[i] = Repo{Name: cmp.Or(r.Name, r.Repo), Repo: r.Repo, Status: "unknown", Runs: []github.WorkflowRun{}}
			if err := repos[i].read(ctx, h); err != nil {
				repos[i].Message = h.Redactor.String(err.Error())
			}
			return ctx.Err()
		})
	}
	return repos, group.Wait()
}

func (r *Repo) read(ctx context.Context, h *runs.Host) error {
	if owner, name, _ := strings.Cut(r.Repo, "/"); owner == "" || name == "" || strings.ContainsAny(name, "/?#") {
		return fmt.Errorf("%q is not OWNER/NAME", r.Repo)
	}
	ctx, cancel := context.WithTimeout(ctx, h.Config.Ops.AdapterTimeout())
	defer cancel()
	repository, err := github.Caller{Env: h.Env, Dir: h.Dir, Tag: "ci/" + r.Repo}.Open(ctx, github.Request{Repo: r.Repo})
	var all []github.WorkflowRun
	if err == nil {
		all, err = repository.WorkflowRuns(ctx)
	}
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fmt.Errorf("no answer within %s", h.Config.Ops.AdapterTimeout())
	} else if err != nil {
		return err
	}
	r.judge(all)
	for i := range r.Runs {
		r.Runs[i].Title = h.Redactor.String(r.Runs[i].Title)
	}
	return nil
}

// judge goes by each workflow's newest verdict, anywhere and on the main branch,
// so that a pass elsewhere hides no failure.
func (r *Repo) judge(all []github.WorkflowRun) {
	anywhere, onMain := map[string]bool{}, map[string]bool{}
	found := map[string]bool{"none": true}
	for i, run := range all {
		isMain := run.Branch == "main" || run.Branch == "master"
		colour := ""
		switch {
		case anywhere[run.Workflow] && (!isMain || onMain[run.Workflow]), slices.Contains([]string{"skipped", "neutral", "cancelled"}, run.Result):
		case run.Result == "":
			colour = "running"
		default:
			if colour = "red"; run.Result == "success" {
				colour = "green"
			}
			anywhere[run.Workflow], onMain[run.Workflow] = true, onMain[run.Workflow] || isMain
		}
		if found[colour] = true; i < shown || colour == "red" {
			r.Runs = append(r.Runs, run)
		}
	}
	order := []string{"red", "running", "green", "none"}
	r.Status, r.OK = order[slices.IndexFunc(order, func(s string) bool { return found[s] })], !found["red"]
}
