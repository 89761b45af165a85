package cli

import (
	"cmp"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/ops/dispatch"
	"github.com/fleet/fleet/internal/ops/ledger"
	"github.com/fleet/fleet/internal/ops/policy"
	"github.com/fleet/fleet/internal/ops/tasklog"
	"github.com/fleet/fleet/internal/progress"
	"github.com/fleet/fleet/internal/runs"
	"github.com/fleet/fleet/stages"
)

type taskArgs struct {
	Agent  string `arg:"" help:"A standing agent, a role or an agent type."`
	Prompt string `arg:"" help:"The task."`
	Type   string `short:"t" enum:",code,review,research,deploy,qa" default:"" help:"The type of task: code, review, research, deploy or qa. By default its words decide."`
}

func (t taskArgs) task(scope string, timeout time.Duration) runs.Task {
	return runs.Task{Agent: t.Agent, Type: cmp.Or(t.Type, dispatch.TypeOf(t.Prompt)), Prompt: t.Prompt, Scope: scope, Timeout: timeout}
}

type timeoutFlag struct {
	Timeout string `default:"30" help:"The time allowed, in minutes or as in 90s."`
}

func (f timeoutFlag) limit() (time.Duration, error) {
	return parseSpan("--timeout", f.Timeout, time.Minute)
}

type dispatchCmd struct {
	taskArgs    `embed:""`
	timeoutFlag `embed:""`
	NoWait      bool `help:"Leave it going in the background, and print its id."`
	consent     `embed:""`
}

func (c *dispatchCmd) Run(a *app) error {
	limit, err := c.limit()
	if err != nil {
		return err
	}
	task := c.task(policy.Task, limit)
	checked, err := a.checkTasks(task)
	if err != nil {
		return err
	} else if err := c.ask(a, fmt.Sprintf("give this task to %s", c.Agent)); err != nil {
		return err
	}
	if a.detaches() || c.NoWait && a.launched == nil {
		a.args = slices.Insert(a.args, slices.Index(append(slices.Clip(a.args), "--"), "--"), "--yes")
		return a.detach()
	}
	r, err := a.host.NewTask(checked[0], a.flags)
	if err != nil {
		return err
	}
	a.notef("task %s for %s (%s, up to %s)", r.ID, task.Agent, task.Type, progress.Duration(limit))
	words := a.newSpeech()
	r.Company = &stages.Company{Audience: words, Briefing: func() string { return "" }}
	if a.launched != nil {
		r.UnderWay = func() { a.launched.UnderWay(r.ID) }
	}
	done, err := a.carryOut(r, task)
	if words.end(done.unredacted); err != nil {
		return err
	}
	if a.noteTask(done); a.wantsJSON() {
		err = a.printJSON(done)
	}
	return cmp.Or(err, exitFor(done.Status))
}

// checkTasks finds all that would keep any of the tasks from being sent.
func (a *app) checkTasks(tasks ...runs.Task) (checked []runs.CheckedTask, err error) {
	if err := a.joinTeam(); err != nil {
		return nil, err
	}
	checked = make([]runs.CheckedTask, len(tasks))
	for i, t := range tasks {
		if strings.TrimSpace(t.Prompt) == "" {
			return nil, usagef("the task is empty")
		} else if checked[i], err = a.host.CheckTask(t); err != nil {
			return nil, err
		}
	}
	return checked, nil
}

// A taskResult is a task's entry in the log, with how its run stands.
type taskResult struct {
	ledger.Entry
	Status machine.Status `json:"status"`
	Reply  string         `json:"reply"`
	Error  string         `json:"error,omitempty"`

	unredacted string
	report     *runs.Report
}

// carryOut drives the run of a task, and closes it.
func (a *app) carryOut(r *runs.Run, task runs.Task) (done taskResult, err error) {
	broken := make(chan os.Signal, 1) // a reader that goes away must not take the task with it
	signal.Notify(broken, syscall.SIGPIPE)
	defer signal.Stop(broken)
	err = r.Drive(a.ctx, a.host.Config, remarks{a, task.Agent})
	if r.Close(); err != nil {
		return done, err
	}
	if done.report, err = r.Report(false); err != nil {
		return done, err
	}
	done.Status, done.Reply, done.Error = done.report.Status, value.Text(done.report.Outputs["report"]), done.report.Message
	outputs, _ := r.Decode(r.Machine.Root().Outputs) // the report has read them
	if outputs, ok := outputs.(map[string]any); ok {
		done.unredacted = value.Text(outputs["report"])
	}
	work, err := ledger.Work(a.host, task.Agent)
	if i := slices.IndexFunc(work, func(w journal.Work) bool { return w.Run == r.ID }); i >= 0 {
		done.Entry = tasklog.EntryOf(work[i])
	}
	return done, err
}

func (a *app) noteTask(done taskResult) {
	line := fmt.Sprintf("task %s for %s: %s", done.ID, done.Agent, done.Outcome)
	if done.Completed != nil {
		line += " after " + progress.Duration(done.Completed.Sub(done.Dispatched))
	}
	if done.Error != "" {
		line += "\n  " + done.Error
	}
	a.notef("%s", strings.Join(append([]string{line}, footnotes(done.report)...), "\n"))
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
