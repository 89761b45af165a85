package cli

import (
	"io"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/provider"
	"github.com/fleet/fleet/internal/redact"
)

type dispatchCommands struct {
	Task     dispatchCmd `cmd:"" help:"Give a task to a standing agent or a role, and print its reply as it comes."`
	Parallel parallelCmd `cmd:"" help:"Split a task by type of work, and give each part to the most reliable agent."`
	Steer    steerCmd    `cmd:"" help:"Send a message to an agent, or a run's stage, as it works."`
	Watch    watchCmd    `cmd:"" help:"Follow what an agent or a run says."`
	Kill     killCmd     `cmd:"" help:"Stop an agent's work, or a run's stage."`
	Log      ledgerCmd   `cmd:"" help:"List the dispatched tasks and their outcomes."`
	Policy   policyCmd   `cmd:"" help:"Show and change the constitution: rules that go with prompts."`
	Trust    trustCmd    `cmd:"" help:"Score every agent's reliability."`
	Score    scoreCmd    `cmd:"" help:"Break agents' scores down by type of task, and check them against CI."`
}

// consent is the flag of the commands that ask before they act.
type consent struct {
	Yes bool `short:"y" help:"Do not ask."`
}

// ask returns an error unless the person agrees to an action, such as "stop coder".
func (c consent) ask(a *app, action string) error {
	if c.Yes {
		return nil
	} else if !a.interactive() {
		return usagef("nothing was done, as there is no terminal to ask at; add --yes to %s", action)
	}
	if answer, _ := a.readLine("Really " + redact.Printable(action) + "? [y/N] "); !isYes(answer) {
		a.notef("nothing was done")
		return exitRefused
	}
	return nil
}

// targetArg names who or what is steered, watched or stopped.
type targetArg struct {
	Target string `arg:"" name:"agent" help:"A standing agent, a role, or a run: its id, a unique prefix, or \"last\"."`
	Stage  string `help:"Which stage of the run."`
}

// parseSpan reads a flag that is a number of units, or a duration.
func parseSpan(flag, text string, unit time.Duration) (time.Duration, error) {
	d, err := time.ParseDuration(text)
	if n, notNumber := strconv.ParseFloat(text, 64); notNumber == nil && n < 1e6 {
		d, err = time.Duration(n*float64(unit)), nil
	}
	if err != nil || d < time.Millisecond {
		return 0, usagef("%s: %q is not a number above 0, or a duration such as 90s", flag, text)
	}
	return d, nil
}

// remarks is a runs.Watcher that passes on only what is out of the ordinary.
type remarks struct {
	*app
	lead string
}

func (remarks) Event(machine.Event)      {}
func (remarks) Change(machine.Change)    {}
func (r remarks) Notice(n engine.Notice) { r.Note(n.Message) }
func (r remarks) Note(text string)       { r.notef("%s: %s", r.lead, text) }

// A speech prints an agent's words as they come. With --json it prints nothing.
type speech struct {
	mu    sync.Mutex
	chain [2]io.WriteCloser
	said  strings.Builder
}

func (a *app) newSpeech() *speech {
	out := io.Discard
	if !a.wantsJSON() && a.launched == nil {
		out = a.stdout
	}
	redacted := a.host.Redactor.Writer(out)
	return &speech{chain: [2]io.WriteCloser{redact.PrintableWriter(redacted), redacted}}
}

func (s *speech) Saying(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.said.WriteString(text)
	_, _ = io.WriteString(s.chain[0], text) // the work goes on without a reader
}

func (s *speech) Calling(provider.Entry) { s.endLine() }

func (s *speech) endLine() {
	s.mu.Lock()
	said := s.said.String()
	s.mu.Unlock()
	if said != "" && !strings.HasSuffix(said, "\n") {
		s.Saying("\n")
	}
}

// end prints what was not streamed of the whole reply.
func (s *speech) end(reply string) {
	said := s.said.String()
	if rest, begun := strings.CutPrefix(reply, said); begun {
		s.Saying(rest)
	} else if !strings.Contains(said, reply) {
		s.endLine()
		s.Saying(reply)
	}
	s.endLine()
	for _, w := range s.chain {
		_ = w.Close()
	}
}
