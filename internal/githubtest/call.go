package githubtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
)

// A call is one request to the API.
type call struct {
	*http.Request
	w      http.ResponseWriter
	thread *Thread // that its path numbers
	body   body
}

// A body has the fields of every request's.
type body struct {
	Title, Body, Base *string
	Head, SHA, Query  string
	Method            string `json:"merge_method"`
	Draft             bool
	Labels            []string
	Variables         struct{ ID string }
}

// A handler returns a status, and the JSON of a success or the message of a refusal.
type handler func(*call) (int, any)

func (s *Server) routes() map[string]handler {
	return map[string]handler{
		"GET ":                                  func(*call) (int, any) { return ok(object{"full_name": Repo, "default_branch": "main"}) },
		"GET /collaborators/{user}/permission":  func(c *call) (int, any) { return ok(object{"permission": permission(c.PathValue("user"))}) },
		"GET /issues":                           s.listIssues,
		"GET /issues/{number}":                  func(c *call) (int, any) { return ok(s.issueJSON(c.thread)) },
		"GET /issues/{number}/events":           func(c *call) (int, any) { return ok(page(c, c.thread.events)) },
		"GET /issues/{number}/comments":         func(c *call) (int, any) { return ok(page(c, each(c.thread.Comments, s.remarkJSON))) },
		"POST /issues/{number}/comments":        s.createComment,
		"GET /issues/{number}/labels":           func(c *call) (int, any) { return ok(page(c, each(c.thread.Labels, named))) },
		"POST /issues/{number}/labels":          s.addLabels,
		"DELETE /issues/{number}/labels/{name}": s.removeLabel,
		"GET /pulls":                            s.listPulls,
		"POST /pulls":                           s.createPull,
		"GET /pulls/{number}":                   func(c *call) (int, any) { return ok(s.pullJSON(c.thread)) },
		"PATCH /pulls/{number}":                 s.updatePull,
		"GET /pulls/{number}/reviews":           func(c *call) (int, any) { return ok(page(c, each(c.thread.Reviews, s.remarkJSON))) },
		"GET /pulls/{number}/comments":          func(c *call) (int, any) { return ok(page(c, each(c.thread.Inline, s.remarkJSON))) },
		"PUT /pulls/{number}/merge":             s.mergePull,
		"GET /commits/{ref...}":                 s.listChecks,
		"GET /actions/runs":                     s.listWorkflowRuns,
	}
}

func ok(data any) (int, any) { return http.StatusOK, data }

func (s *Server) call(handle handler, w http.ResponseWriter, r *http.Request) {
	c := &call{Request: r, w: w}
	if number := r.PathValue("number"); number != "" {
		n, _ := strconv.Atoi(number)
		if c.thread = s.thread(n); c.thread == nil || c.thread.Branch == "" && strings.Contains(r.Pattern, "/pulls/") {
			refuse(w, http.StatusNotFound, "Not Found")
			return
		}
	}
	if r.ContentLength > 0 && json.NewDecoder(r.Body).Decode(&c.body) != nil {
		refuse(w, http.StatusBadRequest, "Problems parsing JSON")
		return
	}
	switch status, data := handle(c); {
	case status == http.StatusUnprocessableEntity:
		reply(w, status, object{"message": "Validation Failed", "errors": []object{{"code": "custom", "message": data}}})
	case status >= http.StatusBadRequest:
		refuse(w, status, data.(string))
	default:
		reply(w, status, data)
	}
}

// UnmarshalJSON also takes the bare list in which labels may be sent.
func (b *body) UnmarshalJSON(text []byte) error {
	type plain body
	if text[0] == '[' {
		return json.Unmarshal(text, &b.Labels)
	}
	return json.Unmarshal(text, (*plain)(b))
}

// page returns the part of a list that a call asks for, and links to the next.
func page(c *call, list []object) []object {
	query := c.URL.Query()
	size, _ := strconv.Atoi(query.Get("per_page"))
	number, _ := strconv.Atoi(query.Get("page"))
	size, number = min(cmp.Or(size, 30), 100), max(number, 1)
	if number*size < len(list) {
		query.Set("page", fmt.Sprint(number+1))
		c.w.Header().Set("Link", fmt.Sprintf(`<http://%s%s?%s>; rel="next"`, c.Host, c.URL.Path, query.Encode()))
	}
	return append([]object{}, list[min((number-1)*size, len(list)):min(number*size, len(list))]...)
}

func each[T any](list []T, write func(T) object) []object {
	objects := make([]object, len(list))
	for i, item := range list {
		objects[i] = write(item)
	}
	return objects
}

func named(name string) object { return object{"name": name} }
func user(login string) object { return object{"login": login} }
