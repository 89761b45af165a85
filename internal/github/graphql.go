package github

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// askGraphQL sends a query about the node $id, and reads the answer into data. What says, for an error, what was asked.
func (r *Repository) askGraphQL(ctx context.Context, what, query, id string, data any) error {
	req, err := r.api.NewRequest(ctx, http.MethodPost, r.graphQL, struct {
		Query     string            `json:"query"`
		Variables map[string]string `json:"variables"`
	}{query, map[string]string{"id": id}})
	if err != nil {
		return err
	}
	reply := struct {
		Data   any
		Errors []struct{ Type, Message string }
	}{Data: data}
	resp, err := r.api.Do(req, &reply)
	switch {
	case err != nil || len(reply.Errors) == 0:
		return err
	case strings.HasPrefix(reply.Errors[0].Type, "RATE_LIMIT"):
		return rateLimited(later(resp.Rate.Reset.Time, time.Now().Add(usualPause)))
	}
	return fmt.Errorf("GitHub would not %s: %s", what, reply.Errors[0].Message)
}
