package githubtest

import (
	"slices"
	"time"
)

func (s *Server) runWorkflow(k keys) {
	at := k.text("at", time.Now().UTC().Format(time.RFC3339))
	run := object{
		"name": k.text("name", "ci"), "display_title": k.text("title", "A change"), "head_branch": k.text("branch", "main"),
		"status": "in_progress", "conclusion": nil, "created_at": at, "updated_at": at,
	}
	if result := k.text("result", "success"); result != "pending" {
		run["status"], run["conclusion"] = "completed", result
	}
	s.workflowRuns = slices.Insert(s.workflowRuns, 0, run)
}

func (s *Server) listWorkflowRuns(c *call) (int, any) {
	return ok(object{"total_count": len(s.workflowRuns), "workflow_runs": page(c, s.workflowRuns)})
}
