package coordinator

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/runs"
	"github.com/fleet/fleet/internal/shorten"
)

// A recap holds at most so many entries of the transcript, of so many characters each.
const recapEntries, recapLength = 60, 2000

// crewOf returns the active crew, or an empty one.
func crewOf(h *runs.Host) (*definitions.Crew, error) {
	p, err := h.PlanParams(h.Catalog)
	return cmp.Or(p.Crew, &definitions.Crew{Topology: "hub"}), err
}

func (t *turn) prompt() string {
	var parts []string
	for _, n := range t.Notes {
		parts = append(parts, n.Text)
	}
	switch {
	case t.Input == "":
		parts = append(parts, "This is fleet, not the person. Look at what is outstanding, and start the next step. If there is none, tell the person how things stand.")
	case parts != nil:
		parts = append(parts, "The person says:", t.Input)
	default:
		return t.Input
	}
	return strings.Join(parts, "\n\n")
}

// recap is for an agent that does not have the conversation. The lock is held.
func (s *Session) recap() string {
	if s.Turns == 0 {
		return ""
	}
	var lines []string
	for _, e := range s.transcript(recapEntries) {
		if e.Kind == User || e.Kind == Reply || e.Kind == WorkerChanged {
			lines = append(lines, fmt.Sprintf("%s: %s", e.Kind, shorten.Line(e.Text, recapLength)))
		}
	}
	return "This session began earlier. Here is the end of its transcript. " + value.Quote("transcript", strings.Join(lines, "\n")) + "\n\n"
}

// briefing tells the coordinator what it has to work with.
func (s *Session) briefing(h *runs.Host, crew *definitions.Crew, edits bool) string {
	parts := []string{"# This session\n\nYou lead through the tools of the MCP server \"fleet\". A worker that edits has a worktree of its own, " +
		"which is merged when it succeeds, so start independent work at once, and dependent work only after what it needs."}
	add := func(when bool, text string) {
		if when {
			parts = append(parts, text)
		}
	}
	add(!edits, "You cannot edit files or run commands. Every change goes through spawn_worker or a workflow.")
	add(edits, "You may make a small edit yourself. You cannot run commands. "+holdsCheckout)
	add(!workerRights(h).CanMeta, "The settings take spawn_worker and run_workflow from you. If work is called for, say that you have not done it, and give the command that would: /ask AGENT TASK.")
	add(h.Config.Session.Nudge, "Delegate any reading that would take more than a few calls too: while you work, the person waits.")
	add(s.options.Once, "This is your only turn. fleet waits for the workers that you start, and shows their reports. To act on one yourself, wait for it with list_workers.")
	add(!s.options.Once, "Once work is started, end your turn. Workers' reports come at the start of a later one.")
	add(s.unattended(), "Nobody can answer questions: decide, and say what you assumed.")
	add(crew.Notes != "", "# The crew "+crew.Name+"\n\n"+strings.TrimSpace(crew.Notes))
	return strings.Join(append(parts, roster(h, crew), workflowList(h), gateList(h)), "\n\n")
}

// startedBy tells a turn that begins again what it has already set going.
func (s *Session) startedBy(t *turn) (text string) {
	for _, w := range s.workersThat(func(w *worker) bool { return w.Turn == t.Serial }) {
		text += "\n- " + w.headline()
	}
	if text == "" {
		return ""
	}
	return "\n\nThis turn was cut short once. Do not start again the workers that you started then. " + value.Quote("workers", text[1:])
}

func (s *Session) unattended() bool { return s.options.Once || s.options.Host.Config.Unattended }

// An agent is a name that a worker can be spawned as.
type agent struct{ name, about string }

func agentsOf(h *runs.Host, crew *definitions.Crew) (agents []agent) {
	add := func(name, about string) {
		if !slices.ContainsFunc(agents, func(a agent) bool { return a.name == name }) {
			agents = append(agents, agent{name, about})
		}
	}
	about := func(name string) string {
		role, err := h.Catalog.Role(name)
		if err != nil {
			return "An agent type."
		}
		return strings.TrimSpace(role.Description + " " + role.WhenToUse)
	}
	for _, m := range crew.Members {
		add(m.Name.Value, "A member of the crew. "+about(m.Role.Value))
	}
	for _, l := range h.Catalog.List(definitions.KindRole) {
		if l.Active && l.File.Name != lead {
			add(l.File.Name, about(l.File.Name))
		}
	}
	for _, name := range definitions.AgentTypes {
		add(name, about(name))
	}
	return agents
}

func roster(h *runs.Host, crew *definitions.Crew) string {
	text := "# Agents\n"
	for _, a := range agentsOf(h, crew) {
		text += fmt.Sprintf("\n- %s: %s", a.name, shorten.Line(a.about, 300))
	}
	return text
}

// workflowList leaves out what is not trusted, whose words do not belong in a system prompt.
func workflowList(h *runs.Host) string {
	text := "# Workflows, with their params (* is required)\n"
	for _, l := range h.Catalog.List(definitions.KindWorkflow) {
		w, ok := l.Definition.(*definitions.Workflow)
		if !ok || !l.Active || !l.File.Trusted || len(l.Commands) == 0 {
			continue
		}
		var params []string
		for _, p := range w.Params {
			if !p.PersonOnly {
				params = append(params, p.Name.Value+map[bool]string{true: "*"}[p.Required])
			}
		}
		text += fmt.Sprintf("\n- %s(%s): %s", l.Commands[0], strings.Join(params, ", "), shorten.Line(l.Description, 300))
	}
	return text
}

func gateList(h *runs.Host) string {
	text := "# Gates that a task may name\n"
	for _, g := range h.TaskGates() {
		text += fmt.Sprintf("\n- %s: %s", g.Name, shorten.Line(g.Description, 300))
	}
	return text
}

func workerBriefing(name string, hasTools bool) string {
	text := fmt.Sprintf("You are the worker %q. Your reply is your report to the coordinator.", name)
	if hasTools {
		text += " Use the tools of the MCP server \"fleet\" only for what cannot wait until then."
	}
	return text
}
