package coordinator

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/progress"
	"github.com/fleet/fleet/internal/runs"
	"github.com/fleet/fleet/internal/shorten"
)

func orNone(text string) string    { return cmp.Or(text, "none") }
func orDefault(text string) string { return cmp.Or(text, "the provider's default") }

func (s *Session) statusCommand(context.Context, string) (output, error) {
	status, workers, questions := s.Status(), s.Workers(), s.Questions()
	active := len(s.workersThat(func(w *worker) bool { return w.Active() }))
	rows := []string{
		"session\t" + strings.TrimSpace(status.ID+" "+status.Name),
		"workspace\t" + status.Workspace,
		"coordinator\t" + map[bool]string{true: "busy", false: "idle"}[status.Busy] + ", with " + progress.Count(len(status.Queued), "prompt") + " queued",
		"crew\t" + orNone(status.Crew),
		"provider\t" + orNone(status.Provider),
		"model\t" + orDefault(status.Model),
		"effort\t" + orDefault(status.Effort),
		fmt.Sprintf("workers\t%d at work, of %d", active, len(workers)),
		"spent\t" + progress.Spend(status.Usage),
	}
	for _, q := range questions {
		rows = append(rows, "question\t"+q.From+": "+shorten.Line(q.Text, 100))
	}
	if status.Stuck != "" {
		rows = append(rows, "stuck\t"+status.Stuck)
	}
	return output{columns(rows), struct {
		Status
		Workers   []Worker   `json:"workers"`
		Questions []Question `json:"questions"`
	}{status, workers, append([]Question{}, questions...)}}, nil
}

func (s *Session) workersCommand(_ context.Context, name string) (output, error) {
	if name != "" {
		_, w, err := s.worker(name)
		return output{strings.TrimSpace(fmt.Sprintf("%s (%s), run %s: %s\n%s\n\n%s", w.Name, w.Agent+w.Workflow, orNone(w.Run), w.Status, w.Task, w.Result)), w}, err
	}
	workers, rows := s.Workers(), []string{"WORKER\tIS\tSTATUS\tRUN\tTASK"}
	if len(workers) == 0 {
		return output{"there are no workers", workers}, nil
	}
	for _, w := range workers {
		rows = append(rows, strings.Join([]string{w.Name, w.Agent + w.Workflow, string(w.Status), w.Run, shorten.Line(w.Task, 50)}, "\t"))
	}
	return output{columns(rows), workers}, nil
}

func (s *Session) statsCommand(context.Context, string) (output, error) {
	var stats struct {
		Turns       int                      `json:"turns"`
		Coordinator machine.Usage            `json:"coordinator"`
		Workers     map[string]machine.Usage `json:"workers"`
		Total       machine.Usage            `json:"total"`
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	stats.Turns, stats.Coordinator, stats.Workers, stats.Total = s.Turns, s.Usage, map[string]machine.Usage{}, s.usage()
	rows := []string{fmt.Sprintf("%s, %s\t%s", lead, progress.Count(s.Turns, "turn"), progress.Spend(s.Usage))}
	for _, w := range s.workers {
		stats.Workers[w.Name], rows = w.Usage, append(rows, w.Name+"\t"+progress.Spend(w.Usage))
	}
	return output{columns(append(rows, "total\t"+progress.Spend(stats.Total))), stats}, nil
}

func (s *Session) sessionsCommand(context.Context, string) (output, error) {
	list, err := List(s.options.Host, false)
	return output{Table(list, false), list}, err
}

// Table writes a list of sessions for people, with their workspaces if asked.
func Table(list []Info, workspaces bool) string {
	if len(list) == 0 {
		return "there are no sessions"
	}
	row := func(workspace string, cells ...string) string {
		if workspaces {
			cells = append(cells, workspace)
		}
		return strings.Join(cells, "\t")
	}
	rows := []string{row("WORKSPACE", "SESSION", "NAME", "UPDATED", "STATE", "BEGAN WITH")}
	for _, info := range list {
		rows = append(rows, row(info.Workspace, info.ID, info.Name, info.Updated.Local().Format(time.DateTime), map[bool]string{true: "open", false: "closed"}[info.Live], shorten.Line(info.Opening, 50)))
	}
	return columns(rows)
}

func describeCrews(h *runs.Host) output {
	type crewListing struct {
		Name        string   `json:"name"`
		Active      bool     `json:"active"`
		Topology    string   `json:"topology"`
		Coordinator string   `json:"coordinator"`
		Members     []string `json:"members"`
	}
	crews, rows := []crewListing{}, []string{"  CREW\tTOPOLOGY\tCOORDINATOR\tMEMBERS"}
	for _, l := range h.Catalog.List(definitions.KindCrew) {
		crew, ok := l.Definition.(*definitions.Crew)
		if !ok || !l.Active {
			continue
		}
		c := crewListing{crew.Name, crew.Name == h.Config.Crew, crew.Topology, cmp.Or(crew.Coordinator.Value, lead), []string{}}
		for _, m := range crew.Members {
			c.Members = append(c.Members, m.Name.Value)
		}
		mark := map[bool]string{true: "* ", false: "  "}[c.Active]
		crews, rows = append(crews, c), append(rows, strings.Join([]string{mark + c.Name, c.Topology, c.Coordinator, strings.Join(c.Members, ", ")}, "\t"))
	}
	return output{"the crew is " + orNone(h.Config.Crew) + "\n" + columns(rows), crews}
}

func (s *Session) helpCommand(context.Context, string) (output, error) {
	commands, rows := s.Commands(), []string{}
	for _, c := range commands {
		rows = append(rows, shorten.Line("/"+c.Name+" "+c.Args, 32)+"\t"+shorten.Line(c.Help, 100))
	}
	return output{columns(rows) + "\n\nAnything else is a prompt. A workflow or a command of fleet's takes --help.", commands}, nil
}
