package coordinator

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/kballard/go-shellquote"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/internal/progress"
)

// An ownCommand is one of the session's. It is given the rest of its line as it was typed.
type ownCommand struct {
	Command
	run   func(s *Session, ctx context.Context, rest string) (output, error)
	first func(*Session) []string // what its first word may be
	waits bool                    // for a worker, so Submit leaves it running
	works bool                    // it needs the session to be carrying on
	looks bool                    // it only reports
}

// An output is what a command has to say, as text and as data.
type output struct {
	text string
	data any
}

// ownCommands is the table of them all.
func ownCommands() []ownCommand {
	return []ownCommand{
		{Command: Command{"ask", "[AGENT] TASK", "Give a task straight to a worker; by default to an explorer."}, run: (*Session).askCommand, first: (*Session).agentNames, works: true},
		{Command: Command{"status", "", "Say how the session stands."}, run: (*Session).statusCommand, looks: true},
		{Command: Command{"workers", "[WORKER]", "List the workers, or show one's result."}, run: (*Session).workersCommand, first: (*Session).workerNames, looks: true},
		{Command: Command{"send", "WORKER MESSAGE", "Send a message to a worker."}, run: (*Session).sendCommand, first: (*Session).workerNames, waits: true, works: true},
		{Command: Command{"stop", "[WORKER|all]", "End a worker for good, or interrupt the coordinator."}, run: (*Session).stopCommand, first: (*Session).workerNames, waits: true},
		{Command: Command{"crew", "[NAME|none]", "Show the crews, or choose one."}, run: (*Session).crewCommand, first: (*Session).crewNames},
		{Command: Command{"effort", "[LEVEL]", "Show or set the coordinator's reasoning effort."}, run: (*Session).effortCommand, first: func(*Session) []string { return plan.Efforts }},
		{Command: Command{"stats", "", "Show what the session has spent."}, run: (*Session).statsCommand, looks: true},
		{Command: Command{"sessions", "", "List this project's sessions."}, run: (*Session).sessionsCommand, looks: true},
		{Command: Command{"help", "", "List the commands."}, run: (*Session).helpCommand, looks: true},
	}
}

func ownCommandNamed(name string) *ownCommand {
	all := ownCommands()
	if i := slices.IndexFunc(all, func(c ownCommand) bool { return c.Name == name }); i >= 0 {
		return &all[i]
	}
	return nil
}

// IsCommand reports whether a name, without its slash, is one of a session's own commands.
func IsCommand(name string) bool { return ownCommandNamed(name) != nil }

// Looks reports whether an input is a command of a session's own that changes nothing.
func Looks(text string) bool {
	name, rest := CommandOf(text)
	own := ownCommandNamed(name)
	return own != nil && (own.looks || rest == "" && (name == "crew" || name == "effort"))
}

// Reaches reports whether an input is a command that any process can carry out on a worker's run.
func Reaches(text string) bool {
	name, rest := CommandOf(text)
	return name == "send" || name == "stop" && rest != ""
}

func (c *ownCommand) call(ctx context.Context, s *Session, rest string) (output, error) {
	if rest == "--help" || rest == "-h" { // which /ask would give to an agent as its task
		return output{text: strings.TrimSpace("/"+c.Name+" "+c.Args) + ": " + c.Help}, nil
	} else if c.Args == "" && rest != "" {
		return output{}, usagef("/%s takes no arguments", c.Name)
	}
	return c.run(s, ctx, rest)
}

// cutWord parts the first word from the rest.
func cutWord(text string) (word, rest string) {
	text = strings.TrimSpace(text)
	if i := strings.IndexFunc(text, unicode.IsSpace); i >= 0 {
		return text[:i], strings.TrimSpace(text[i:])
	}
	return text, ""
}

// unquoted takes the quotes from a text that is one quoted word. Any other is prose, apostrophes and all.
func unquoted(text string) string {
	if words, err := shellquote.Split(text); err == nil && len(words) == 1 && strings.ContainsAny(text[:1], `"'`) {
		return words[0]
	}
	return text
}

// columns lines up rows whose cells are parted by tabs.
func columns(rows []string) string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprint(w, strings.Join(rows, "\n"))
	_ = w.Flush() // a Builder takes all
	return text.String()
}

func (s *Session) askCommand(_ context.Context, rest string) (output, error) {
	job := Job{Agent: "explorer", Prompt: rest}
	if first, task := cutWord(rest); slices.Contains(s.agentNames(), first) {
		job = Job{Agent: first, Prompt: task}
	}
	if job.Prompt = unquoted(job.Prompt); job.Prompt == "" {
		return output{}, usagef("say what to do: /ask [AGENT] TASK")
	}
	w, err := s.Spawn(job)
	return output{data: startedWorker{w.Name}}, err
}

func (s *Session) sendCommand(ctx context.Context, rest string) (output, error) {
	name, message := cutWord(rest)
	if message == "" {
		return output{}, usagef("say what to send, and to whom: /send WORKER MESSAGE")
	}
	return output{text: "sent to " + name}, s.Send(ctx, name, unquoted(message))
}

func (s *Session) stopCommand(ctx context.Context, name string) (output, error) {
	switch name {
	case "":
		if !s.Interrupt() {
			return output{}, usagef("the coordinator is idle; to end a worker: /stop WORKER, or /stop all")
		}
		return output{}, nil
	case "all":
		left := s.workersThat(func(w *worker) bool { return !w.ended() })
		for _, w := range slices.Backward(left) { // those that wait first, so that none takes a freed place
			if err := s.Stop(ctx, w.Name); err != nil && len(s.workersThat(func(o *worker) bool { return o.Name == w.Name && o.ended() })) == 0 {
				return output{}, err
			}
		}
		return output{"stopped " + progress.Count(len(left), "worker"), s.Workers()}, nil
	}
	err := s.Stop(ctx, name)
	return output{"stopped " + name, s.Workers()}, err
}

func (s *Session) crewCommand(_ context.Context, name string) (output, error) {
	h, err := s.host("")
	if err != nil {
		return output{}, err
	}
	if name == "" {
		return describeCrews(h), nil
	}
	if name == "none" {
		name = ""
	} else if _, err := h.Catalog.Crew(name); err != nil {
		return output{}, err
	}
	s.change(func() { s.kept, s.Crew = true, name })
	return output{"the crew is " + orNone(name), struct {
		Crew string `json:"crew"`
	}{name}}, nil
}

func (s *Session) effortCommand(_ context.Context, level string) (output, error) {
	if level != "" && !slices.Contains(plan.Efforts, level) {
		return output{}, usagef("%q is not one of %s", level, strings.Join(plan.Efforts, ", "))
	} else if level != "" {
		s.change(func() { s.kept, s.Effort = true, level })
	}
	level = s.Status().Effort
	return output{"the coordinator's effort is " + orDefault(level), struct {
		Effort string `json:"effort"`
	}{level}}, nil
}

func (s *Session) workerNames() (names []string) {
	for _, w := range s.Workers() {
		names = append(names, w.Name)
	}
	return names
}

// agentNames and crewNames give none if the settings are broken, which using one reports.
func (s *Session) agentNames() (names []string) {
	if h, err := s.host(""); err == nil {
		crew, _ := crewOf(h)
		for _, a := range agentsOf(h, crew) {
			names = append(names, a.name)
		}
	}
	return names
}

func (s *Session) crewNames() (names []string) {
	if h, err := s.host(""); err == nil {
		for _, l := range h.Catalog.List(definitions.KindCrew) {
			if l.Active {
				names = append(names, l.File.Name)
			}
		}
	}
	return append(names, "none")
}
