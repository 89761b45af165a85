package cli

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/ops/policy"
	"github.com/fleet/fleet/internal/runs"
)

type policyCmd struct {
	Show     policyShowCmd     `cmd:"" default:"1" aliases:"list" help:"Show the constitution."`
	Enable   policyEnableCmd   `cmd:"" help:"Send the rules with prompts."`
	Disable  policyDisableCmd  `cmd:"" help:"Keep the rules, and do not send them."`
	Require  policyRequireCmd  `cmd:"" help:"Refuse work in its scopes that would go without the rules."`
	Optional policyOptionalCmd `cmd:"" help:"Let such work go ahead."`
	Add      policyAddCmd      `cmd:"" help:"Add a rule, and enable the constitution."`
	Rm       policyRmCmd       `cmd:"" aliases:"remove" help:"Remove a rule."`
	Clear    policyClearCmd    `cmd:"" help:"Remove every rule."`
	Title    policyTitleCmd    `cmd:"" help:"Set the heading of the rules."`
	Scope    policyScopeCmd    `cmd:"" help:"Choose what gets the rules."`
	Preview  policyPreviewCmd  `cmd:"" help:"Print a prompt exactly as it would be sent."`
}

type (
	policyShowCmd     struct{}
	policyEnableCmd   struct{}
	policyDisableCmd  struct{}
	policyRequireCmd  struct{}
	policyOptionalCmd struct{}
	policyClearCmd    struct{}
	policyAddCmd      struct {
		Rule []string `arg:"" help:"The rule."`
	}
	policyRmCmd struct {
		Number int `arg:"" help:"Its number, from 1."`
	}
	policyTitleCmd struct {
		Title []string `arg:"" help:"The heading."`
	}
	policyScopeCmd struct {
		Scopes []string `arg:"" help:"Any of task, parallel, steer and workflow, set apart by commas; or all."`
	}
	policyPreviewCmd struct {
		taskArgs `embed:""`
		Action   string `enum:"task,parallel,steer" default:"task" help:"The command that would send it: task, parallel or steer."`
	}
)

func (policyShowCmd) Run(a *app) error     { return a.showPolicy(a.host.Config) }
func (policyEnableCmd) Run(a *app) error   { return a.setPolicy("enabled", true) }
func (policyDisableCmd) Run(a *app) error  { return a.setPolicy("enabled", false) }
func (policyRequireCmd) Run(a *app) error  { return a.setPolicy("required", true) }
func (policyOptionalCmd) Run(a *app) error { return a.setPolicy("required", false) }
func (policyClearCmd) Run(a *app) error    { return a.setPolicy("rules", []string{}) }

func (c policyTitleCmd) Run(a *app) error {
	return a.setPolicy("title", strings.TrimSpace(strings.Join(c.Title, " ")))
}

func (c policyScopeCmd) Run(a *app) error {
	scopes, err := policy.ParseScopes(c.Scopes...)
	if err != nil {
		return runs.Usage(err)
	}
	return a.setPolicy("applyTo", scopes)
}

func (c policyAddCmd) Run(a *app) error {
	rule := strings.TrimSpace(strings.Join(c.Rule, " "))
	if rule == "" {
		return usagef("the rule is empty")
	} else if err := a.editRules(func(rules []string) ([]string, error) { return append(rules, rule), nil }); err != nil {
		return err
	}
	return a.setPolicy("enabled", true)
}

func (c policyRmCmd) Run(a *app) error {
	if err := a.editRules(func(rules []string) ([]string, error) {
		if c.Number < 1 || c.Number > len(rules) {
			return nil, usagef("there is no rule %d; fleet policy lists them", c.Number)
		}
		return slices.Delete(rules, c.Number-1, c.Number), nil
	}); err != nil {
		return err
	}
	return a.showChangedPolicy()
}

func (c policyPreviewCmd) Run(a *app) error {
	task := c.task(c.Action, 0)
	if c.Action == policy.Steer {
		task.Type = policy.Steer
	}
	prompt, err := policy.Of(a.host.Config).Apply(task.Scope, task.Agent, task.Type, task.Prompt)
	if err != nil {
		return err
	} else if a.wantsJSON() {
		return a.printJSON(map[string]string{"prompt": a.host.Redactor.String(prompt)})
	}
	a.printf("%s", prompt)
	return nil
}

func (a *app) editRules(edit func([]string) ([]string, error)) error {
	return config.Update(a.host.Config.Home, "constitution.rules", func(old json.RawMessage) (json.RawMessage, error) {
		var rules config.Texts
		if err := json.Unmarshal(old, &rules); old != nil && err != nil {
			return nil, err
		}
		edited, err := edit(rules)
		if err != nil {
			return nil, err
		}
		return json.Marshal(edited)
	})
}

func (a *app) setPolicy(key string, value any) error {
	if err := config.Update(a.host.Config.Home, "constitution."+key, func(json.RawMessage) (json.RawMessage, error) { return json.Marshal(value) }); err != nil {
		return err
	}
	return a.showChangedPolicy()
}

func (a *app) showChangedPolicy() error {
	c, _, err := config.Load(a.flags, a.host.Getenv)
	if err != nil {
		return err
	}
	return a.showPolicy(c)
}

func (a *app) showPolicy(c *config.Config) error {
	p := policy.Of(c)
	if err := p.Check(); err != nil {
		a.notef("fleet: warning: %v", err)
	}
	for i, rule := range p.Rules {
		p.Rules[i] = a.host.Redactor.String(rule)
	}
	if a.wantsJSON() {
		return a.printJSON(p)
	}
	a.printf("%s", p.Title)
	t := newTable(a.stdout)
	t.row("  status", map[bool]string{true: "enabled", false: "disabled"}[p.Enabled]+", "+map[bool]string{true: "required", false: "optional"}[p.Required])
	t.row("  mode", p.Mode)
	t.row("  scope", strings.Join(p.ApplyTo, ", "))
	t.row("  agents", cmp.Or(strings.Join(p.Agents, ", "), "all"))
	t.flush()
	for i, rule := range p.Rules {
		a.printf("%d. %s", i+1, rule)
	}
	if len(p.Rules) == 0 {
		a.notef("There are no rules. To add one: fleet policy add RULE")
	}
	return nil
}
