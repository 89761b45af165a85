package cli

import (
	"cmp"
	"os"
	"strings"
	"time"

	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/ops/dispatch"
	"github.com/fleet/fleet/internal/provider/openclaw"
	"github.com/fleet/fleet/internal/runs"
)

// recentMessages is how much of a session is shown before what is new.
const recentMessages = 12

type watchCmd struct {
	targetArg `embed:""`
	Interval  string `short:"i" default:"3" help:"How often to look for an agent's news, in seconds or as in 500ms."`
	Once      bool   `help:"Print what there is, and end."`
	All       bool   `help:"Show a gateway's main session, which is not fleet's. It asks first."`
	consent   `embed:""`
}

func (c *watchCmd) Run(a *app) error {
	interval, err := parseSpan("--interval", c.Interval, time.Second)
	if err != nil {
		return err
	}
	target, err := dispatch.Find(a.host, c.Target, c.Stage)
	if err != nil {
		return err
	}
	var next func() error
	switch transcript := c.transcript(a, target); {
	case c.All && transcript == nil:
		return usagef("--all reads the sessions of a gateway on this computer, and %s has none here", c.Target)
	case target.Run != nil:
		return (&logsCmd{runArg{target.Run.ID}, c.Stage, !c.Once}).Run(a)
	case transcript == nil:
		next = a.workPrinter(target)
	default:
		next = a.sessionPrinter(c.Target, transcript)
	}
	if c.All {
		if err := c.ask(a, "show the main session of "+c.Target); err != nil {
			return err
		}
	}
	if !c.Once {
		a.notef("Watching %s, every %s; Ctrl+C stops.", c.Target, interval)
	}
	for {
		if err := next(); err != nil || c.Once {
			return err
		}
		select {
		case <-a.ctx.Done():
			return exitInterrupted
		case <-time.After(interval):
		}
	}
}

func (c *watchCmd) transcript(a *app, t *dispatch.Target) *openclaw.Transcript {
	home, err := os.UserHomeDir()
	if t.Gateway == nil || err != nil {
		return nil
	}
	session := t.Gateway.Session()
	if c.All {
		session = "main"
	}
	return t.Gateway.Transcript(home, session, t.Gateway.Agent == a.host.Config.Ops.Gateway)
}

// sessionPrinter returns what prints a session's new messages.
func (a *app) sessionPrinter(agent string, transcript *openclaw.Transcript) func() error {
	first := true
	return func() error {
		messages, err := transcript.Next()
		if first {
			first, messages = false, messages[max(0, len(messages)-recentMessages):]
		}
		for _, m := range messages {
			if m.Text = a.host.Redactor.String(m.Text); a.wantsJSON() {
				err = cmp.Or(err, writeJSON(a.stdout, m, ""))
				continue
			}
			who := cmp.Or(map[string]string{"user": "you", "assistant": agent, "toolResult": "tool"}[m.Role], m.Role)
			a.printf("%s  %s\n  %s", who, m.Time.UTC().Format("15:04 UTC"), strings.ReplaceAll(m.Text, "\n", "\n  "))
		}
		return err
	}
}

// workPrinter returns what prints the news in the logs of an agent's work: what is pending
// or else its latest, and all that it is given afterwards.
func (a *app) workPrinter(t *dispatch.Target) func() error {
	var out logWriter = &textLogs{out: a.stdout}
	if a.wantsJSON() {
		out = &jsonLogs{out: a.stdout, stream: true}
	}
	over, open, first := map[dispatch.Step]bool{}, map[dispatch.Step]*runs.Logs{}, true
	return func() error {
		work, err := t.Work(func(w journal.Work) bool { return !over[dispatch.Step{Run: w.Run, Stage: w.Step}] })
		for i, w := range work {
			step := dispatch.Step{Run: w.Run, Stage: w.Step}
			if over[step] = w.Outcome != journal.Pending; first && over[step] && i < len(work)-1 {
				continue
			}
			if open[step] == nil {
				if open[step], err = a.logsOf(step); err != nil {
					return err
				}
			}
			if err := open[step].Next(func(piece runs.LogPiece) error {
				piece.Step = w.Run + " " + piece.Step
				return out.write(piece)
			}); err != nil {
				return err
			}
			if over[step] {
				delete(open, step)
				_ = out.finish() // the next write reports it
			}
		}
		first = false
		return err
	}
}

func (a *app) logsOf(step dispatch.Step) (*runs.Logs, error) {
	r, err := a.host.Open(step.Run)
	if err != nil {
		return nil, err
	}
	written, _, _ := strings.Cut(step.Stage, ".") // so that its later attempts are within it
	return r.Logs(written)
}
