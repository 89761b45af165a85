package coordinator

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/coordinator/toolserver"
	"github.com/fleet/fleet/internal/runs"
)

// patience is how long a tool call waits for a person or a worker. Agents give up on one after a minute.
const patience = 45 * time.Second

type (
	workerInput struct {
		Name string `json:"name" jsonschema:"The worker's name."`
	}
	messageInput struct {
		Name    string `json:"name" jsonschema:"The worker's name."`
		Message string `json:"message"`
	}
	mailInput struct {
		Message string `json:"message"`
	}
	listInput struct {
		Wait bool `json:"wait,omitempty" jsonschema:"First wait, for up to 45 seconds, until none is at work."`
	}
	workflowInput struct {
		Name   string         `json:"name" jsonschema:"The workflow's command."`
		Params map[string]any `json:"params,omitempty"`
	}
	askInput struct {
		Question string   `json:"question"`
		Choices  []string `json:"choices,omitempty"`
	}
)

// leadTools are the coordinator's for one turn. What it may not do is not served.
func (s *Session) leadTools(h *runs.Host, crew *definitions.Crew, t *turn) []toolserver.Tool {
	tools := append(s.taskTools(h),
		toolserver.New("list_workers", "List the workers, with the reports of those that have ended.", func(ctx context.Context, in listInput) (string, error) {
			return s.listWorkers(ctx, t, in.Wait), nil
		}),
		toolserver.New("stop_worker", "End a worker for good. What it has not merged stays in its worktree.", func(ctx context.Context, in workerInput) (string, error) {
			return "It is stopped.", s.Stop(ctx, in.Name)
		}),
		toolserver.New("ask_user", "Ask the person something that you cannot responsibly decide.", func(ctx context.Context, in askInput) (string, error) {
			ctx, cancel := context.WithTimeout(ctx, patience)
			defer cancel()
			return s.ask(ctx, in.Question, in.Choices), nil
		}),
	)
	if crew.Topology != "silent" {
		tools = append(tools, s.messageTool(lead))
	}
	if !workerRights(h).CanMeta {
		return tools
	}
	return append(tools,
		toolserver.New("spawn_worker", "Start an agent on a task, in the background.", func(_ context.Context, job Job) (string, error) {
			return started(s.spawnAgent(job, t.Serial))
		}),
		toolserver.New("run_workflow", "Start a workflow, in the background. It is listed as a worker.", func(_ context.Context, in workflowInput) (string, error) {
			def, words, err := in.commandLine(h)
			if err != nil {
				return "", err
			}
			return started(s.spawnCommand(def.Name, words, def.Loop, t.Serial))
		}),
	)
}

func started(w Worker, err error) (string, error) {
	if w.Active() {
		return fmt.Sprintf("The worker %q is started.", w.Name), err
	}
	return w.report(), err
}

// commandLine takes only a workflow's command and its own params. A path would be trusted as the
// person's choice, a part of an autopilot could skip its approval, and another flag could be fleet's.
func (in workflowInput) commandLine(h *runs.Host) (*definitions.Workflow, []string, error) {
	command := "/" + strings.TrimPrefix(in.Name, "/")
	if runs.IsPath(command) {
		return nil, nil, errors.New("give the name of a workflow, not a path")
	}
	def, err := h.Workflow(h.Catalog, command)
	if err != nil {
		return nil, nil, err
	}
	words := []string{"run", command}
	for _, key := range slices.Sorted(maps.Keys(in.Params)) {
		i := slices.IndexFunc(def.Params, func(p *definitions.Param) bool { return p.Key() == plan.Key(key) })
		if i < 0 {
			return nil, nil, fmt.Errorf("the workflow %q has no param %q", def.Name, key)
		}
		data, err := value.Normalize(in.Params[key])
		if err != nil {
			return nil, nil, fmt.Errorf("param %q: %w", key, err)
		} else if data == nil {
			continue
		}
		if err := def.Params[i].CheckForAgent(); err != nil {
			return nil, nil, err
		}
		words = append(words, "--"+def.Params[i].Name.Value+"="+value.Text(data))
	}
	return def, words, nil
}

// listWorkers takes the notes of the reports that it gives, so that no wake repeats them.
func (s *Session) listWorkers(ctx context.Context, t *turn, wait bool) string {
	heldUp := func(w *worker) bool { return w.busy && t.edits && !w.OnlyReads }
	if wait {
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		_ = s.await(ctx, func() bool {
			return !slices.ContainsFunc(s.workers, func(w *worker) bool { return w.busy && !w.Loop && !heldUp(w) })
		}) // the list says who still is
	}
	lines := []string{}
	s.change(func() {
		for _, w := range s.workers {
			report := w.report()
			if i := slices.IndexFunc(s.Notes, func(n note) bool { return n.Text == report }); i >= 0 && s.Turn != nil {
				s.Turn.Heard, s.Notes = append(s.Turn.Heard, s.Notes[i]), slices.Delete(s.Notes, i, i+1)
				lines = append(lines, report)
			} else {
				lines = append(lines, w.headline())
			}
		}
		if slices.ContainsFunc(s.workers, heldUp) {
			lines = append(lines, holdsCheckout)
		}
	})
	if len(lines) == 0 {
		return "There are no workers."
	}
	return strings.Join(lines, "\n\n")
}

func (s *Session) messageTool(from string) toolserver.Tool {
	return toolserver.New("message_worker", "Send a message to a worker that is at work.", func(ctx context.Context, in messageInput) (string, error) {
		text := "The coordinator says: " + in.Message
		if from != lead {
			text = fmt.Sprintf("The worker %q has written to you. %s", from, value.Quote("message", in.Message))
		}
		err := s.Send(ctx, in.Name, text)
		if err == nil && from != lead {
			s.tell(Notice, fmt.Sprintf("%s to %s: %s", from, in.Name, in.Message))
		}
		return "It is sent.", err
	})
}

// workerTools are the only ways that fleet gives a worker to talk.
func (s *Session) workerTools(w *worker, topology string) []toolserver.Tool {
	if topology == "silent" || s.Alone || s.options.Once && w.Turn == 0 {
		return nil
	}
	tools := []toolserver.Tool{toolserver.New("message_coordinator", "Tell the coordinator something before your report. Do not wait for an answer.",
		func(_ context.Context, in mailInput) (string, error) {
			s.change(func() {
				s.mails[in.Message] = true
				s.Notes = append(s.Notes, note{Mail: true, Text: fmt.Sprintf("The worker %q has written to you. %s", w.Name, value.Quote("message", s.safe(in.Message)))})
				s.emit(Event{Kind: Notice, Text: fmt.Sprintf("%s to %s: %s", w.Name, lead, in.Message)})
			})
			return "It is sent.", nil
		})}
	if topology != "mesh" {
		return tools
	}
	return append(tools, s.messageTool(w.Name), toolserver.New("list_workers", "List the other workers that are at work.", func(context.Context, struct{}) (string, error) {
		lines := []string{"At work:"}
		for _, other := range s.workersThat(func(other *worker) bool { return other != w && other.Active() }) {
			lines = append(lines, other.headline())
		}
		return strings.Join(lines, "\n"), nil
	}))
}
