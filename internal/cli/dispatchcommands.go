package cli

import (
	"strconv"
	"time"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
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
