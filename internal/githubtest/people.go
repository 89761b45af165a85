package githubtest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// State is all that a test can see of the double.
type State struct {
	Issues   []Thread `json:"issues"`
	Pulls    []Thread `json:"pulls"`
	Effects  []string `json:"effects"`  // what clients have changed, in order
	Requests []string `json:"requests"` // each as its method and address
}

// State returns the double's state.
func (s *Server) State() State {
	s.mu.Lock()
	defer s.mu.Unlock()
	state := State{[]Thread{}, []Thread{}, append([]string{}, s.effects...), append([]string{}, s.requests...)}
	for _, t := range s.threads {
		if s.refresh(t); t.Branch == "" {
			state.Issues = append(state.Issues, *t)
		} else {
			state.Pulls = append(state.Pulls, *t)
		}
	}
	return state
}

// Act does what people and other services do. The README of testdata lists the deeds and their keys.
func (s *Server) Act(deed string, pairs ...string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	given := keys{}
	for _, pair := range pairs {
		key, text, _ := strings.Cut(pair, "=")
		given[key] = text
	}
	if err := s.act(deed, given); err != nil || len(given) == 0 {
		return err
	}
	return fmt.Errorf("%s does not take %v", deed, given)
}

// keys holds those that have not been read yet.
type keys map[string]string

func (k keys) text(key, otherwise string) string {
	defer delete(k, key)
	return cmp.Or(k[key], otherwise)
}

func (k keys) number(key string, otherwise int) int {
	n, _ := strconv.Atoi(k.text(key, strconv.Itoa(otherwise)))
	return n
}

func (k keys) list(key string) []string {
	return strings.FieldsFunc(k.text(key, ""), func(c rune) bool { return c == ',' })
}

func (s *Server) act(deed string, k keys) error {
	switch deed {
	case "workflow-run":
		s.runWorkflow(k)
		return nil
	case "issue":
		title, body, by, labels := k.text("title", ""), k.text("body", ""), k.text("by", "maintainer"), k.list("labels")
		for range k.number("count", 1) {
			s.open(&Thread{Title: cmp.Or(title, fmt.Sprint("Issue ", len(s.threads)+1)), Body: body, Author: by}).label(by, labels...)
		}
		return nil
	case "commit":
		return s.writeFile(k.text("branch", "main"), k.text("file", "other.txt"), k.text("text", "")+"\n")
	}
	t := s.thread(k.number("number", len(s.threads)))
	if t == nil {
		return errors.New("there is no such issue or pull request")
	}
	switch s.refresh(t); deed {
	case "comment":
		m := Remark{Author: k.text("by", "reviewer"), Body: k.text("body", "")}
		for range k.number("count", 1) {
			t.Comments = append(t.Comments, s.remark(m))
		}
	case "label":
		t.label(k.text("by", "maintainer"), k.list("labels")...)
	case "unlabel":
		gone := k.list("labels")
		t.Labels = slices.DeleteFunc(t.Labels, func(name string) bool { return slices.Contains(gone, name) })
	case "edit":
		t.edit(k.text("title", ""), k.text("body", ""))
	case "close":
		t.State = "closed"
	case "merge":
		return s.merge(t, "merge")
	case "check", "status":
		s.checks = append(s.checks, check{t.Head, k.text("name", "ci"), k.text("result", "success"), deed == "status"})
	case "approve":
		return s.review(t, "APPROVED", k)
	case "request-changes":
		return s.review(t, "CHANGES_REQUESTED", k)
	case "review":
		return s.review(t, k.text("state", "COMMENTED"), k)
	default:
		return fmt.Errorf("there is no deed %q", deed)
	}
	return nil
}

func (s *Server) review(t *Thread, state string, k keys) error {
	m := s.remark(Remark{Author: k.text("by", "reviewer"), Body: k.text("body", ""), State: state, commit: t.Head})
	if t.Branch == "" || m.Author == t.Author && slices.Contains([]string{"APPROVED", "CHANGES_REQUESTED"}, state) {
		return errors.New("a verdict can be given only on someone else's pull request")
	}
	if t.Reviews = append(t.Reviews, m); k["inline"] != "" {
		t.Inline = append(t.Inline, s.remark(Remark{Author: m.Author, Body: k.text("inline", ""), Path: k.text("path", ""), Line: k.number("line", 1), review: m.id}))
	}
	return nil
}
