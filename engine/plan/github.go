package plan

import (
	"reflect"
	"slices"
	"strings"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/expression"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/github/resource"
)

// AwaitsReview reports whether the step waits for a verdict on a pull request.
func (s *Step) AwaitsReview() bool { return s.Kind == GitHub && s.Name == definitions.AwaitReview }

// action compiles a github stage. The step has the action's name.
func (c *compiler) action(q *definitions.Request, in scope) *Step {
	if q == nil {
		return &Step{Kind: GitHub}
	}
	return &Step{Kind: GitHub, Name: q.Do, Inputs: object(Field{InValue, c.request(q, in, argumentForm)})}
}

// request yields the map of a request's arguments.
func (c *compiler) request(q *definitions.Request, in scope, formOf func(key string) *form) *Template {
	if q == nil {
		return nil
	}
	fields := make([]Field, len(q.Args))
	for i, arg := range q.Args {
		fields[i] = Field{arg.Key.Value, c.value(arg.Value, in, formOf(arg.Key.Value))}
	}
	return (&Template{fields: fields}).fold()
}

func argumentForm(key string) *form {
	switch key {
	case "number": // nil must not come to mean this branch's pull request
		number := *asPositive
		number.strict = true
		return &number
	case "draft", "toDefault":
		return asBool
	case "add", "remove", "labels":
		return texts("a list of labels", func(string) error { return nil })
	case "repo":
		return &form{name: "a repository, as owner/name", kind: expression.String, convert: func(data any) (any, error) {
			parts := strings.Split(value.Text(data), "/")
			return when(data == "" || len(parts) == 2 && !slices.ContainsFunc(parts, notInRepository), data)
		}}
	case "trust":
		return word("collaborators", "anyone")
	case "state":
		return word("open", "closed", "all")
	case "method":
		return word("merge", "squash", "rebase")
	}
	return asText
}

func notInRepository(name string) bool {
	return strings.Trim(name, ".") == "" || strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789._-") != ""
}

func word(words ...string) *form {
	return &form{name: "one of " + strings.Join(words, ", "), kind: expression.String, convert: func(data any) (any, error) {
		return when(slices.Contains(words, value.Text(data)), data)
	}}
}

// resourceType returns the type of an action's output.
func resourceType(q *definitions.Request) *expression.Type {
	if q == nil || q.Do == "" {
		return nil
	}
	return typeOf(reflect.TypeOf(map[string]any{
		definitions.ReadIssue: resource.IssueThread{}, definitions.ReadPull: resource.PullThread{}, definitions.ReadChecks: resource.Checks{},
		definitions.Push: resource.Pushed{}, definitions.OpenPull: resource.Pull{}, definitions.Comment: resource.Posted{},
		definitions.Label: resource.Labelled{}, definitions.AwaitReview: resource.Review{}, definitions.Merge: resource.Merged{},
	}[q.Do]), "")
}

// typeOf returns the type of a resource, or of one of its fields.
func typeOf(t reflect.Type, enum string) *expression.Type {
	switch t.Kind() {
	case reflect.Struct:
		fields := types{}
		for _, f := range reflect.VisibleFields(t) {
			if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" {
				fields[name] = typeOf(f.Type, f.Tag.Get("enum"))
			}
		}
		return objectOf(fields)
	case reflect.Slice:
		return &expression.Type{Kind: expression.List, Elem: typeOf(t.Elem(), "")}
	case reflect.Bool:
		return boolType
	case reflect.String:
		text := &expression.Type{Kind: expression.String}
		for word := range strings.FieldsSeq(enum) {
			text.Enum = append(text.Enum, word)
		}
		return text
	}
	return intType
}

// WorkOutput returns the type of the output of one item's work, or nil if it is not known.
func (s *Stage) WorkOutput() *expression.Type { return s.output }
