package githubtest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// refresh makes an open pull request's head follow its branch.
func (s *Server) refresh(t *Thread) {
	if t.Branch != "" && t.State == "open" {
		t.Head = s.resolve(t.Branch)
	}
}

func nodeID(t *Thread) string { return fmt.Sprint("PR_", t.Number) }

// listedPullJSON is a pull request as lists give it, with no "merged".
func (s *Server) listedPullJSON(t *Thread) object {
	s.refresh(t)
	pull := s.issueJSON(t)
	delete(pull, "pull_request")
	pull["node_id"], pull["draft"], pull["merge_commit_sha"] = nodeID(t), t.Draft, t.mergeCommit
	pull["head"], pull["base"] = object{"ref": t.Branch, "sha": t.Head}, object{"ref": t.Base}
	if t.Merged {
		pull["merged_at"] = "2020-01-01T00:00:00Z"
	}
	return pull
}

func (s *Server) pullJSON(t *Thread) object {
	pull := s.listedPullJSON(t)
	pull["merged"] = t.Merged
	return pull
}

// listPulls ignores a head that names no owner, as GitHub does.
func (s *Server) listPulls(c *call) (int, any) {
	owner, branch, filtered := strings.Cut(c.FormValue("head"), ":")
	return ok(page(c, each(s.listed(c, func(t *Thread) bool {
		return t.Branch != "" && (!filtered || strings.HasPrefix(Repo, owner+"/") && branch == t.Branch)
	}), s.listedPullJSON)))
}

func (s *Server) createPull(c *call) (int, any) {
	b := c.body
	branch := b.Head[strings.Index(b.Head, ":")+1:]
	if b.Title == nil || *b.Title == "" || b.Base == nil || s.resolve(branch) == "" || s.resolve(*b.Base) == "" {
		return http.StatusUnprocessableEntity, "title, head or base is invalid"
	}
	if slices.ContainsFunc(s.threads, func(t *Thread) bool { return t.Branch == branch && t.Base == *b.Base && t.State == "open" }) {
		return http.StatusUnprocessableEntity, "A pull request already exists for " + b.Head + "."
	}
	if _, err := s.git("", "merge-base", "--is-ancestor", branch, *b.Base); err == nil {
		return http.StatusUnprocessableEntity, "No commits between " + *b.Base + " and " + branch
	}
	t := s.open(&Thread{Title: *b.Title, Body: *cmp.Or(b.Body, new("")), Author: Self, Branch: branch, Base: *b.Base, Draft: b.Draft})
	s.did("open-pr")
	return http.StatusCreated, s.pullJSON(t)
}

func (s *Server) updatePull(c *call) (int, any) {
	t, b := c.thread, c.body
	t.Title, t.Body, t.Base = *cmp.Or(b.Title, &t.Title), *cmp.Or(b.Body, &t.Body), *cmp.Or(b.Base, &t.Base)
	s.did("update-pr")
	return ok(s.pullJSON(t))
}

func (s *Server) mergePull(c *call) (int, any) {
	t := c.thread
	switch s.refresh(t); {
	case t.Draft:
		return http.StatusMethodNotAllowed, "Pull Request is still a draft"
	case c.body.SHA != "" && c.body.SHA != t.Head:
		return http.StatusConflict, "Head branch was modified. Review and try the merge again."
	case t.State != "open" || s.merge(t, c.body.Method) != nil:
		return http.StatusMethodNotAllowed, "Pull Request is not mergeable"
	}
	s.did("merge")
	return ok(object{"sha": t.mergeCommit, "merged": true})
}

// merge makes a merge commit, or for squash and rebase alike one commit on the base.
func (s *Server) merge(t *Thread, method string) error {
	tree, err := s.git("", "merge-tree", "--write-tree", t.Base, t.Head)
	if err != nil {
		return err
	}
	parents := []string{"-p", t.Base}
	if cmp.Or(method, "merge") == "merge" {
		parents = append(parents, "-p", t.Head)
	}
	if t.mergeCommit, err = s.commit(t.Base, tree, fmt.Sprintf("%s (#%d)", t.Title, t.Number), parents...); err == nil {
		t.State, t.Merged = "closed", true
	}
	return err
}

// graphQL knows one query and one mutation. Its errors come with status 200.
func (s *Server) graphQL(c *call) (int, any) {
	i := slices.IndexFunc(s.threads, func(t *Thread) bool { return nodeID(t) == c.body.Variables.ID })
	if i >= 0 && strings.Contains(c.body.Query, "lastEditedAt") {
		return ok(object{"data": object{"node": object{"lastEditedAt": s.threads[i].edited}}})
	}
	if i < 0 || !strings.Contains(c.body.Query, "markPullRequestReadyForReview") {
		return ok(object{"errors": []object{{"type": "NOT_FOUND", "message": "Could not resolve to a node"}}})
	}
	s.threads[i].Draft = false
	s.did("ready")
	return ok(object{"data": object{"markPullRequestReadyForReview": object{"pullRequest": object{"isDraft": false}}}})
}

// A check is a check run or a commit status.
type check struct {
	commit, name, result string
	isStatus             bool
}

func (s *Server) listChecks(c *call) (int, any) {
	ref, wantsStatus := strings.CutSuffix(strings.TrimSuffix(c.PathValue("ref"), "/check-runs"), "/status")
	commit := s.resolve(ref)
	if commit == "" {
		return http.StatusUnprocessableEntity, "No commit found for SHA: " + ref
	}
	var list []object
	for _, k := range s.checks {
		switch {
		case k.commit != commit || k.isStatus != wantsStatus:
		case k.isStatus:
			list = append(list, object{"context": k.name, "state": k.result})
		case k.result == "pending":
			list = append(list, object{"name": k.name, "status": "in_progress"})
		default:
			list = append(list, object{"name": k.name, "status": "completed", "conclusion": k.result, "output": object{"summary": k.name + ": " + k.result}})
		}
	}
	if wantsStatus {
		return ok(object{"total_count": len(list), "statuses": page(c, list)})
	}
	return ok(object{"total_count": len(list), "check_runs": page(c, list)})
}
