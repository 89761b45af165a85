package githubtest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// A Thread is an issue or, if it has a Branch, a pull request.
type Thread struct {
	Number   int      `json:"number"`
	Title    string   `json:"title"`
	Body     string   `json:"body"`
	Author   string   `json:"author"`
	State    string   `json:"state"`
	Labels   []string `json:"labels"`
	Comments []Remark `json:"comments"`

	Branch  string   `json:"branch,omitempty"`
	Base    string   `json:"base,omitempty"`
	Head    string   `json:"head,omitempty"`
	Draft   bool     `json:"draft"`
	Merged  bool     `json:"merged"`
	Reviews []Remark `json:"reviews,omitempty"`
	Inline  []Remark `json:"inline,omitempty"`

	events      []object
	mergeCommit string
	updated     time.Time
	edited      *time.Time // of its body
}

// A Remark is a comment, a review, or a comment on a line.
type Remark struct {
	Author string `json:"author"`
	Body   string `json:"body"`
	State  string `json:"state,omitempty"`
	Path   string `json:"path,omitempty"`
	Line   int    `json:"line,omitempty"`

	id, review int
	commit     string
}

func (s *Server) thread(number int) *Thread {
	if number < 1 || number > len(s.threads) {
		return nil
	}
	return s.threads[number-1]
}

func (s *Server) open(t *Thread) *Thread {
	t.Number, t.State, t.Labels, t.Comments = len(s.threads)+1, "open", []string{}, []Remark{}
	s.threads = append(s.threads, t)
	return t
}

func (s *Server) remark(m Remark) Remark {
	s.ids++
	m.id = 1_000_000 + s.ids
	return m
}

func (t *Thread) label(actor string, names ...string) {
	for _, name := range names {
		if !t.has(name) {
			t.Labels = append(t.Labels, name)
			t.events = append(t.events, object{"event": "labeled", "actor": user(actor), "label": named(name), "created_at": t.touch()})
		}
	}
}

// touch dates a change a second after the one before.
func (t *Thread) touch() time.Time {
	t.updated = t.updated.Add(time.Second)
	return t.updated
}

// edit changes the title and the body, where they are given.
func (t *Thread) edit(title, body string) {
	if title != "" {
		t.Title, t.events = title, append(t.events, object{"event": "renamed", "actor": user(t.Author), "created_at": t.touch()})
	}
	if body != "" {
		t.Body, t.edited = body, new(t.touch())
	}
}

func (t *Thread) has(label string) bool {
	return slices.ContainsFunc(t.Labels, func(name string) bool { return strings.EqualFold(name, label) })
}

// listed returns the threads in the state that a call asks for, newest first unless it says otherwise.
func (s *Server) listed(c *call, keep func(*Thread) bool) []*Thread {
	state := cmp.Or(c.FormValue("state"), "open")
	threads := slices.DeleteFunc(slices.Clone(s.threads), func(t *Thread) bool { return state != "all" && state != t.State || !keep(t) })
	if c.FormValue("direction") != "asc" {
		slices.Reverse(threads)
	}
	return threads
}

// listIssues lists pull requests too, as GitHub does.
func (s *Server) listIssues(c *call) (int, any) {
	return ok(page(c, each(s.listed(c, func(t *Thread) bool {
		return !slices.ContainsFunc(strings.Split(c.FormValue("labels"), ","), func(label string) bool { return label != "" && !t.has(label) })
	}), s.issueJSON)))
}

func (s *Server) issueJSON(t *Thread) object {
	issue := object{
		"id": 500_000 + t.Number, "number": t.Number, "title": t.Title, "body": t.Body, "state": t.State, "user": user(t.Author),
		"node_id": nodeID(t), "updated_at": t.updated, "labels": each(t.Labels, named), "html_url": fmt.Sprintf("%s/%s/issues/%d", s.URL, Repo, t.Number),
	}
	if t.Branch != "" {
		issue["html_url"] = fmt.Sprintf("%s/%s/pull/%d", s.URL, Repo, t.Number)
		issue["pull_request"] = object{"html_url": issue["html_url"]}
	}
	return issue
}

// remarkJSON dates each remark a second after the one before.
func (s *Server) remarkJSON(m Remark) object {
	at := time.Unix(int64(m.id), 0).UTC()
	return object{
		"id": m.id, "user": user(m.Author), "body": m.Body, "html_url": fmt.Sprintf("%s/%s#remark-%d", s.URL, Repo, m.id),
		"created_at": at, "submitted_at": at, "state": m.State, "commit_id": m.commit,
		"path": m.Path, "line": m.Line, "pull_request_review_id": m.review,
	}
}

func (s *Server) createComment(c *call) (int, any) {
	if c.body.Body == nil || len([]rune(*c.body.Body)) > 65536 {
		return http.StatusUnprocessableEntity, "Body is missing or too long (maximum is 65536 characters)"
	}
	m := s.remark(Remark{Author: Self, Body: *c.body.Body})
	c.thread.Comments = append(c.thread.Comments, m)
	s.did("comment")
	return http.StatusCreated, s.remarkJSON(m)
}

func (s *Server) addLabels(c *call) (int, any) {
	c.thread.label(Self, c.body.Labels...)
	s.did("label")
	return ok(each(c.thread.Labels, named))
}

func (s *Server) removeLabel(c *call) (int, any) {
	i := slices.Index(c.thread.Labels, c.PathValue("name"))
	if i < 0 {
		return http.StatusNotFound, "Label does not exist"
	}
	c.thread.Labels = slices.Delete(c.thread.Labels, i, i+1)
	s.did("unlabel")
	return ok(each(c.thread.Labels, named))
}
