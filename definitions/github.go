package definitions

import (
	"maps"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
)

// The actions of a github stage.
const (
	ReadIssue   = "issue"
	ReadPull    = "pr"
	ReadChecks  = "checks"
	Push        = "push"
	OpenPull    = "open-pr"
	Comment     = "comment"
	Label       = "label"
	AwaitReview = "await-review"
	Merge       = "merge"
)

// A Request is what a stage or an intake asks of GitHub, or of the tasks.
type Request struct {
	Do   string // "" in an intake, or if it cannot be read
	Args []Entry
}

// An actionTable gives the keys that each action needs, and those that it may have.
type actionTable map[string]struct{ needs, may []string }

func (t actionTable) key() key[Request] {
	return field("do", oneOf(slices.Sorted(maps.Keys(t))...), func(q *Request) *string { return &q.Do }, "The action.")
}

func (r *reader) action(actions actionTable, keys table[Request], what string, v *Value) *Request {
	q := &Request{}
	if !keys.fill(r, what, v, q) {
		return q
	}
	if r.need(v, what, "do"); q.Do == "" {
		return q
	}
	needs := actions[q.Do].needs
	takes := slices.Concat(needs, actions[q.Do].may)
	for _, name := range needs {
		r.need(v, "the action "+q.Do, name)
	}
	for _, arg := range q.Args {
		if len(takes) == 0 {
			r.Errorf(arg.Key.Pos, "%q does nothing in the action %s", arg.Key.Value, q.Do)
		} else if !slices.Contains(takes, arg.Key.Value) {
			r.Errorf(arg.Key.Pos, "%q does nothing in the action %s, which takes %s", arg.Key.Value, q.Do, alternatives(takes))
		}
	}
	return q
}

func actionKeys() actionTable {
	type keys = []string
	return actionTable{
		ReadIssue:   {keys{"number"}, keys{"repo", "trust"}},
		ReadPull:    {nil, keys{"repo", "number", "trust"}},
		ReadChecks:  {nil, keys{"repo", "ref"}},
		Push:        {keys{"message"}, keys{"branch", "toDefault"}},
		OpenPull:    {keys{"title"}, keys{"repo", "body", "base", "draft", "branch"}},
		Comment:     {keys{"body"}, keys{"repo", "number"}},
		Label:       {nil, keys{"repo", "number", "add", "remove"}},
		AwaitReview: {nil, keys{"repo", "number", "trust"}},
		Merge:       {nil, keys{"repo", "number", "head", "method"}},
	}
}

// argument declares a key that is kept among a request's Args.
func argument(name string, f form[*Value], doc string) key[Request] {
	return key[Request]{name, doc, func(r *reader, e Entry, q *Request) {
		if v := f.read(r, e); v != nil {
			q.Args = append(q.Args, Entry{e.Key, v})
		}
	}, f.schema}
}

func repositoryKeys() table[Request] {
	return table[Request]{
		argument("repo", textTemplate(), "The repository, as owner/name. By default that of the remote origin."),
		argument("trust", textTemplate(), "Whose issues, comments and reviews count: collaborators (the default) or anyone."),
	}
}

func action() form[*Request] {
	actions := actionKeys()
	keys := append(repositoryKeys(),
		actions.key(),
		argument("number", template("integer"), "The issue or pull request. By default the pull request of the workspace's branch."),
		argument("ref", textTemplate(), "The commit or branch whose checks are read. By default the workspace's HEAD."),
		argument("message", textTemplate(), "The commit's message."),
		argument("branch", textTemplate(), "The remote branch. By default the workspace's."),
		argument("toDefault", template("boolean"), "Whether the default branch may be pushed to."),
		argument("title", textTemplate(), "The pull request's title."),
		argument("body", textTemplate(), "The text of the pull request or the comment."),
		argument("base", textTemplate(), "The branch to merge into. By default the repository's default branch."),
		argument("draft", template("boolean"), "Whether the pull request is created as a draft."),
		argument("add", listTemplate(), "Labels to add."),
		argument("remove", listTemplate(), "Labels to remove."),
		argument("head", textTemplate(), "The commit that must be the pull request's head. By default the workspace's HEAD."),
		argument("method", textTemplate(), "How to merge: merge (the default), squash or rebase."),
	)
	return form[*Request]{func(r *reader, e Entry) *Request {
		v := e.Value
		q := r.action(actions, keys, "a GitHub action", v)
		if q.Do == Label && !v.has("add") && !v.has("remove") {
			r.Errorf(v.Pos, `the action label needs "add" or "remove"`)
		}
		return q
	}, func() *jsonschema.Schema { return keys.schema("do") }}
}

// issueQuery says which issues an intake lists. With no keys, it is all that are open.
func issueQuery() form[*Request] {
	keys := append(repositoryKeys(),
		argument("labels", listTemplate(), "The labels that an issue must all have."),
		argument("state", textTemplate(), "open (the default), closed or all."),
	)
	return form[*Request]{func(r *reader, e Entry) *Request {
		q := &Request{}
		if !e.Value.isNull() {
			keys.fill(r, "a list of issues", e.Value, q)
		}
		return q
	}, func() *jsonschema.Schema { return anyOf(keys.schema(), types("null")()) }}
}
