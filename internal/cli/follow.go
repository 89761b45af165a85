package cli

import (
	"fmt"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/term"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/progress"
	"github.com/fleet/fleet/internal/runs"
)

// follow shows a run while drive carries it on, puts its questions to the
// person at the terminal, and then prints how it stands.
func (a *app) follow(r *runs.Run, drive func(runs.Watcher) error) error {
	if a.detaches() {
		return a.detach()
	} else if a.launched != nil {
		r.UnderWay = func() { a.launched.UnderWay(r.ID) }
	}
	if stop, err := a.vet(r); stop {
		return err
	}
	for drive != nil {
		if err := a.watch(r, drive); err != nil {
			return err
		}
		answer, err := a.askAtTerminal(r)
		if err != nil {
			return err
		}
		if drive = nil; answer != nil {
			drive = func(w runs.Watcher) error { return r.Answer(a.ctx, *answer, a.flags, w) }
		}
	}
	if a.launched != nil {
		a.launched.UnderWay(r.ID)
	}
	report, err := r.Report(a.wantsJSON())
	if err != nil {
		return err
	}
	a.noteSummary(report)
	if a.wantsJSON() {
		err = a.printJSON(report)
	} else {
		a.printOutputs(report)
	}
	if err != nil {
		return err
	}
	return exitFor(report.Status)
}

func (a *app) watch(r *runs.Run, drive func(runs.Watcher) error) error {
	// A reader of the progress that goes away must not take the run with it.
	broken := make(chan os.Signal, 1)
	signal.Notify(broken, syscall.SIGPIPE)
	defer signal.Stop(broken)

	p := progress.Params{Out: a.stderr, Since: a.began}
	if isTerminal(a.stderr) && os.Getenv("TERM") != "dumb" {
		p.Color = os.Getenv("NO_COLOR") == ""
		p.Width = func() int {
			width, _, _ := term.GetSize(int(a.stderr.Fd()))
			return max(width, 20)
		}
	}
	display := progress.New(r, p)
	defer display.Close()
	return drive(display)
}

func (a *app) noteSummary(report *runs.Report) {
	a.notef("%s", headline(report))
	for _, line := range footnotes(report) {
		a.notef("%s", line)
	}
}

func headline(r *runs.Report) string {
	end := r.Stopped
	if end.IsZero() {
		end = time.Now()
	}
	took := " after " + progress.Duration(end.Sub(r.Started))
	if r.Status == machine.Stopped && r.Stopped.IsZero() {
		took = ""
	}
	line := fmt.Sprintf("run %s of %s: %s%s; %s", r.Run, r.Workflow, progress.Outcome(r.Status, r.Reason), took, progress.Spend(r.Usage))
	if r.Message != "" {
		line += "\n  " + r.Message
	}
	return line
}

// footnotes say what a run left behind, and what can be done next.
func footnotes(r *runs.Report) (lines []string) {
	for _, revert := range r.Reverted {
		paths := strings.Join(revert.Paths[:min(len(revert.Paths), 20)], ", ")
		if len(revert.Paths) > 20 {
			paths += fmt.Sprintf(" and %d more", len(revert.Paths)-20)
		}
		lines = append(lines, fmt.Sprintf("%s changed protected files, which were put back: %s\n  to reapply: %s", revert.Stage, paths, revert.Reapply))
	}
	for _, artifact := range r.Artifacts {
		lines = append(lines, fmt.Sprintf("artifact %s: %s", artifact.Name, artifact.Path))
	}
	for _, w := range r.Worktrees {
		lines = append(lines, strings.TrimPrefix(fmt.Sprintf("%s: branch %s, in %s", w.Stage, w.Branch, w.Dir), ": "))
	}
	for _, w := range r.Waiting {
		lines = append(lines, fmt.Sprintf("%s is waiting: %s\n  %s", w.Stage, w.Message, nextStep(r, w)))
	}
	if r.Status == machine.Stopped {
		lines = append(lines, "to go on: fleet resume "+r.Run)
	}
	return lines
}

func nextStep(r *runs.Report, w runs.WaitReport) string {
	if !w.For.ForPerson() {
		return "then: fleet resume " + r.Run
	}
	which, choices, choice := r.Run, "", ""
	if len(r.Waiting) > 1 {
		which += " --stage '" + w.Stage + "'"
	}
	if len(w.Choices) > 0 {
		choices, choice = "choices: "+strings.Join(w.Choices, ", ")+"\n  ", " --choice CHOICE"
	}
	return choices + fmt.Sprintf("fleet approve %s%s, or fleet reject %[1]s", which, choice)
}

// printOutputs prints the one named report as text, and the others by name.
func (a *app) printOutputs(r *runs.Report) {
	if text := value.Text(r.Outputs["report"]); text != "" {
		a.printf("%s", text)
	}
	for _, name := range slices.Sorted(maps.Keys(r.Outputs)) {
		if name != "report" {
			a.printf("%s: %s", name, value.Text(r.Outputs[name]))
		}
	}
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
