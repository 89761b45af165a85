// Package policy applies the operator's constitution: rules that go with prompts.
package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/suggest"
)

// The scopes.
const (
	Task     = "task"
	Parallel = "parallel"
	Steer    = "steer"
	Workflow = "workflow" // every agent stage
	All      = "all"
)

// A Refusal says why work may not be sent to an agent.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// A Policy is a constitution with its defaults filled in.
type Policy struct {
	Enabled  bool     `json:"enabled"`
	Required bool     `json:"required"`
	Title    string   `json:"title"`
	Prefix   string   `json:"prefix,omitempty"`
	Mode     string   `json:"mode"`
	Agents   []string `json:"agents"` // none is all
	ApplyTo  []string `json:"applyTo"`
	Rules    []string `json:"rules"`
}

// Of returns the policy in the settings.
func Of(c *config.Config) Policy {
	w := c.Ops.Constitution
	p := Policy{
		Enabled: w.Enabled, Required: w.Required, Title: cmp.Or(w.Title, "Operator Constitution"), Prefix: strings.TrimSpace(w.Prefix),
		Mode: cmp.Or(strings.ToLower(w.Mode), "prepend"), Agents: append([]string{}, w.Agents...), ApplyTo: split(w.ApplyTo), Rules: append([]string{}, w.Rules...),
	}
	if len(p.ApplyTo) == 0 {
		p.ApplyTo = []string{Task, Parallel, Steer}
	}
	return p
}

func split(lists []string) []string {
	return strings.Fields(strings.ToLower(strings.ReplaceAll(strings.Join(lists, " "), ",", " ")))
}

// ParseScopes reads scopes that are set apart by commas or spaces.
func ParseScopes(lists ...string) ([]string, error) {
	known, scopes := []string{Task, Parallel, Steer, Workflow, All}, split(lists)
	if len(scopes) == 0 {
		return nil, fmt.Errorf("name at least one of %s", strings.Join(known, ", "))
	}
	for _, scope := range scopes {
		if !slices.Contains(known, scope) {
			return nil, fmt.Errorf("%q is not a scope%s", scope, suggest.Hint(scope, known))
		}
	}
	return scopes, nil
}

// Check finds what is misspelt in a policy, and would quietly keep it from applying.
func (p Policy) Check() error {
	if p.Mode != "prepend" && p.Mode != "append" {
		return fmt.Errorf("constitution.mode: %q is not prepend or append", p.Mode)
	} else if _, err := ParseScopes(p.ApplyTo...); err != nil {
		return fmt.Errorf("constitution.applyTo: %w", err)
	}
	return nil
}

// covers reports whether an agent gets the rules in a scope. If they are required there and it does not, that is a Refusal.
func (p Policy) covers(scope, agent string) (bool, error) {
	if err := p.Check(); err != nil && (p.Enabled || p.Required) {
		return false, Refusal(err.Error())
	}
	var lack string
	switch {
	case !slices.Contains(p.ApplyTo, scope) && !slices.Contains(p.ApplyTo, All):
		return false, nil
	case !p.Enabled:
		lack = "is disabled"
	case len(p.Rules) == 0 && p.Prefix == "":
		lack = "has no rules"
	case len(p.Agents) > 0 && !slices.Contains(p.Agents, agent):
		lack = fmt.Sprintf("does not cover the agent %q", agent)
	}
	if lack != "" && p.Required {
		return false, Refusal("the constitution is required but " + lack + "; see fleet policy")
	}
	return lack == "", nil
}

// Apply returns a prompt as it is sent. What differs between tasks comes after the rules.
func (p Policy) Apply(scope, agent, taskType, prompt string) (string, error) {
	if covered, err := p.covers(scope, agent); !covered {
		return prompt, err
	}
	block := fmt.Sprintf("%s\nAgent: %s\nTask type: %s", p.block(), agent, taskType)
	if p.Mode == "append" {
		return prompt + "\n\n" + block, nil
	}
	return block + "\n\nTask:\n" + prompt, nil
}

// System returns the system prompt of an agent stage. The rules are the same text for every agent.
func (p Policy) System(agent, system string) (string, error) {
	if covered, err := p.covers(Workflow, agent); !covered {
		return system, err
	} else if p.Mode == "append" {
		return strings.TrimSpace(system + "\n\n" + p.block()), nil
	}
	return strings.TrimSpace(p.block() + "\n\n" + system), nil
}

func (p Policy) block() string {
	lines := []string{p.Title, cmp.Or(p.Prefix, "These rules come from the operator. Keep to them in all that you do.")}
	for i, rule := range p.Rules {
		lines = append(lines, fmt.Sprintf("%d. %s", i+1, rule))
	}
	return strings.Join(lines, "\n")
}
