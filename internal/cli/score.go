package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/fleet/fleet/internal/github"
	"github.com/fleet/fleet/internal/ops/ledger"
	"github.com/fleet/fleet/internal/ops/score"
	"github.com/fleet/fleet/internal/progress"
)

type windowFlag struct {
	Window *float64 `short:"w" placeholder:"HOURS" help:"The age up to which a task counts double, in place of trust.windowHours."`
}

func (f windowFlag) scores(a *app) ([]score.Agent, []ledger.Entry, error) {
	ops := a.host.Config.Ops
	if ops.WindowHours = *cmp.Or(f.Window, &ops.WindowHours); !(ops.WindowHours > 0) {
		return nil, nil, usagef("--window must be above 0")
	}
	entries, err := ledger.Read(a.host)
	return score.Agents(entries, &ops, time.Now()), entries, err
}

func percent(score *float64) string {
	if score == nil {
		return "-"
	}
	return fmt.Sprintf("%.1f%%", *score*100)
}

type trustCmd struct {
	windowFlag `embed:""`
}

func (c *trustCmd) Run(a *app) error {
	agents, _, err := c.scores(a)
	switch {
	case err != nil:
		return err
	case a.wantsJSON():
		return a.printJSON(agents)
	case len(agents) == 0:
		a.notef("No agent has a record yet. Dispatched tasks and gated stages make one.")
		return nil
	}
	t := newTable(a.stdout)
	t.row("AGENT", "TRUST", "TREND", "TASKS", "BY TYPE")
	for _, agent := range agents {
		var types []string
		for _, name := range slices.Sorted(maps.Keys(agent.ByType)) {
			types = append(types, name+" "+percent(new(agent.ByType[name].Score)))
		}
		t.row(agent.Name, percent(agent.Score), agent.Trend, agent.Tasks, cmp.Or(strings.Join(types, ", "), "-"))
	}
	t.flush()
	return nil
}

type scoreCmd struct {
	Agent      string `arg:"" optional:"" help:"Only this agent."`
	Type       string `short:"t" enum:",code,review,research,deploy,qa,general" default:"" help:"Only this type of task: code, review, research, deploy, qa or general."`
	windowFlag `embed:""`
}

type scorecard struct {
	score.Agent
	Checks []score.Check `json:"cross_validation"`
}

func (c *scoreCmd) Run(a *app) error {
	agents, entries, err := c.scores(a)
	if err != nil {
		return err
	}
	otherType := func(name string) bool { return c.Type != "" && name != c.Type }
	entries = slices.DeleteFunc(entries, func(e ledger.Entry) bool { return otherType(e.Type) })
	cards, check := []scorecard{}, a.crossValidator()
	for _, agent := range agents {
		if c.Agent == "" || c.Agent == agent.Name {
			maps.DeleteFunc(agent.ByType, func(name string, _ score.Type) bool { return otherType(name) })
			cards = append(cards, scorecard{agent, check(score.Claims(entries, agent.Name, time.Now()))})
		}
	}
	if len(cards) == 0 && c.Agent != "" {
		return usagef("the agent %q has no record; fleet trust lists those that have", c.Agent)
	} else if a.wantsJSON() {
		return a.printJSON(cards)
	}
	for _, card := range cards {
		a.printScorecard(card)
	}
	return nil
}

// crossValidator asks GitHub when it first has a claim to check, and never without repos.
func (a *app) crossValidator() func([]ledger.Entry) []score.Check {
	var ci *score.CI
	return func(claims []ledger.Entry) []score.Check {
		checks, repos := []score.Check{}, a.host.Config.Ops.Repos
		if len(claims) == 0 || len(repos) == 0 {
			return checks
		} else if ci == nil {
			read, err := score.ReadCI(a.ctx, github.Caller{Env: a.host.Env, Dir: a.host.Dir}, repos)
			if ci = &read; err != nil {
				a.notef("fleet: warning: cannot read CI: %v", err)
			}
		}
		for _, claim := range claims {
			checks = append(checks, ci.Check(claim))
		}
		return checks
	}
}

func (a *app) printScorecard(card scorecard) {
	line := fmt.Sprintf("%s: %s over %s, trend %s", card.Name, percent(card.Score), progress.Count(card.Tasks, "task"), card.Trend)
	if card.Score == nil {
		line = card.Name + ": no task counts yet"
	} else if card.Minutes != nil {
		line += fmt.Sprintf(", %g min on average, speed factor %g", *card.Minutes, card.Speed)
	}
	a.printf("%s", line)
	t := newTable(a.stdout)
	for _, name := range slices.Sorted(maps.Keys(card.ByType)) {
		record := card.ByType[name]
		var outcomes []string
		for _, outcome := range ledger.Outcomes() {
			if n := record.Outcomes[outcome]; n > 0 {
				outcomes = append(outcomes, fmt.Sprint(n, " ", outcome))
			}
		}
		t.row("  "+name, percent(&record.Score), strings.Join(outcomes, ", "))
	}
	t.flush()
	for _, check := range card.Checks {
		a.printf("  CI: %s (%s) %s", check.Task, check.Type, check.Verdict)
	}
}
