package explain

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
)

type page struct {
	strings.Builder
	shown map[string]string // the long texts so far, and whose they were
}

func (p *page) linef(format string, args ...any) {
	p.WriteString(strings.TrimRight(fmt.Sprintf(format, args...), " ") + "\n")
}

// list writes lines beside a label, or nothing if there are none.
func (p *page) list(label string, lines ...string) {
	for _, line := range lines {
		p.linef("  %-12s %s", label, line)
		label = ""
	}
}

// quote writes a text in full, unless it is long and has been written before.
func (p *page) quote(indent, label, text, owner string) {
	if earlier, ok := p.shown[text]; ok {
		p.linef("%s%s: as for %s", indent, label, earlier)
	} else if text != "" {
		p.linef("%s%s:", indent, label)
		for line := range strings.Lines(text) {
			p.linef("%s| %s", indent, strings.TrimSuffix(line, "\n"))
		}
		if strings.Count(text, "\n") > 2 {
			p.shown[text] = owner
		}
	}
}

// String writes the explanation for people, with the summary before the prompts.
func (x *Explanation) String() string {
	p := &page{shown: map[string]string{}}
	p.linef("%s", strings.TrimSuffix(fmt.Sprintf("%s %s: %s", x.Kind, x.Name, x.Description), ": "))
	p.list("from", x.describe())
	p.list("shadows", each(x.Shadows, Origin.describe)...)
	p.list("refused", x.Refusals...)
	p.list("uses", each(x.Uses, func(u Use) string { return fmt.Sprintf("%s %s from %s", u.Kind, u.Name, u.describe()) })...)
	p.list("params", each(x.Params, Param.describe)...)
	p.list("runs", each(slices.Sorted(maps.Keys(x.Routes)), func(command string) string {
		if command == "" {
			return x.Routes[command] + " by default"
		}
		return x.Routes[command] + " for /" + command
	})...)
	p.list("protects", x.Protect...)
	p.list("budget", x.budgetLines()...)
	if x.WorstCase != nil {
		x.WorstCase.write(p)
	}
	for _, step := range x.Steps {
		p.linef("")
		step.write(p, "", step.Name, true)
	}
	if x.Text != "" {
		p.linef("")
		p.quote("", map[definitions.Kind]string{definitions.KindSkill: "instructions", definitions.KindCrew: "notes"}[x.Kind], x.Text, "")
	}
	x.writeStages(p, "", x.Stages)
	for _, callee := range x.Calls {
		x.writeStages(p, " in "+callee.Name, callee.Stages)
	}
	return p.String()
}

func each[T any](list []T, write func(T) string) (lines []string) {
	for _, item := range list {
		lines = append(lines, write(item))
	}
	return lines
}

func (o Origin) describe() string {
	if !o.Trusted {
		return fmt.Sprintf("%s (%s, not trusted)", o.Path, o.Tier)
	}
	return fmt.Sprintf("%s (%s)", o.Path, o.Tier)
}

func (p Param) describe() string {
	switch {
	case !p.Known:
		return p.Name + " is required"
	case p.Value == nil:
		return p.Name + " is not set"
	}
	return p.Name + " = " + value.Text(p.Value)
}

func (w *WorstCase) write(p *page) {
	p.linef("\nWorst case")
	p.list("agent calls", w.Calls)
	p.list("time", w.Time+", if every step runs to its limit and none overlap")
	unknowns := func(name, superlative string, list []string) {
		if len(list) > 1 {
			list = append([]string{"the " + superlative + " of:"}, list...)
		}
		p.list(name, list...)
	}
	unknowns("n", "largest", w.Counts)
	unknowns("t", "longest", w.Durations)
	var uncounted []string
	if len(w.Questions) > 0 {
		uncounted = append(uncounted, "the wait for a person at "+strings.Join(w.Questions, ", "))
	}
	if !w.cost.calls.isZero() {
		uncounted = append(uncounted, "waits and repeats after a crash, a stall or a provider's refusal")
	}
	p.list("not counted", uncounted...)
}

func (x *Explanation) writeStages(p *page, in string, stages []Stage) {
	for _, s := range stages {
		visits := map[string]string{"": "", uncountable: "", "0": " (never runs with these params)", "1": " (at most 1 visit)"}
		note, ok := visits[s.MostVisits]
		if !ok {
			note = " (at most " + s.MostVisits + " visits)"
		}
		p.linef("\nStage %s%s%s", s.Name, in, note)
		if s.MayEdit != nil {
			p.linef("  may edit protected files: %s", value.Text(s.MayEdit))
		}
		if s.MayAdd != nil {
			p.linef("  may add protected files: %s", value.Text(s.MayAdd))
		}
		for _, step := range s.Steps {
			hasFile := slices.ContainsFunc(x.Uses, func(u Use) bool { return u.Kind == definitions.KindGate && u.Name == step.Name })
			step.write(p, "  ", s.Name+in, !hasFile)
		}
	}
}

// write leaves a script out unless asked: that of a gate's file is that gate's to explain.
func (s Step) write(p *page, indent, owner string, script bool) {
	facts := []string{}
	if s.Role != s.Name && s.Role != "" {
		facts = append(facts, "role "+s.Role)
	}
	for _, fact := range [][2]string{{"type", s.AgentType}, {"model", s.Model}, {"provider", s.Provider}, {"effort", s.Effort}} {
		if fact[1] != "" {
			facts = append(facts, fact[0]+" "+fact[1])
		}
	}
	title := string(s.Kind)
	if s.Name != "" && title != s.Name+" gate" { // an inline gate with no name is called by its kind
		title += " " + s.Name
	}
	if len(facts) > 0 {
		title += " (" + strings.Join(facts, ", ") + ")"
	}
	p.linef("%s%s", indent, title)
	indent += "  "
	if s.Permissions != "" {
		p.linef("%spermissions: %s", indent, s.Permissions)
	}
	if len(s.MCPServers) > 0 {
		p.linef("%sMCP servers: %s", indent, strings.Join(s.MCPServers, ", "))
	}
	p.quote(indent, "system prompt", s.System, owner)
	if s.Kind == plan.Ask {
		p.quote(indent, "question", s.Prompt, owner)
	} else {
		p.quote(indent, "task", s.Prompt, owner)
	}
	for _, key := range slices.Sorted(maps.Keys(s.Keys)) {
		p.linef("%s%s: %s", indent, key, value.Text(s.Keys[key]))
	}
	p.quote(indent, "check", s.Check, owner)
	if script {
		p.quote(indent, "script", s.Script, owner)
	}
}
