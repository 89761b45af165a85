package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fleet/fleet/internal/config"
)

// plainCommands load no definition and start no agent, so of the flags of every command only plainFlags concern them.
var (
	plainCommands = []string{
		"runs", "show", "logs", "diff", "undo", "cancel", "worktree", "schema", "sessions", "loops", "schedule list", "schedule rm",
		"status", "dashboard", "token", "skill", "telegram", "log", "trust", "score", "health", "agents", "sitrep", "audit", "ci", "skills",
		"adapters", "runtime list", "runtime test", "runtime rm", "gc", "init", "backup", "restore", "update", "version",
	}
	plainFlags = []string{"json", "unattended", "forensic-viewer", "listen", "temporal"}
)

func (a *app) flagged(name string) bool {
	return slices.ContainsFunc(a.flags, func(f config.Flag) bool { return f.Setting.Flag == name })
}

// refuseMisplaced refuses a flag that asks for what this command cannot do. Config and diagnose show any.
func (a *app) refuseMisplaced() error {
	switch c := a.host.Config; {
	case a.launched != nil || a.isCommand("config", "diagnose"):
	case c.Detach && !a.startsRun && !a.isCommand("resume", "approve", "reject", "fork", "task", "parallel"):
		return usagef("--detach has no effect here; it goes with a workflow, or with resume, approve, reject, fork or task")
	case a.flagged("listen") && !c.Server.Viewer && !a.isCommand("serve", "dashboard"):
		return usagef("--listen has no effect here; it goes with fleet serve, fleet dashboard or --forensic-viewer")
	}
	return nil
}

// warnOfIdleFlags only warns, since an alias or a script may give the same flags to every command, as a conversation does.
func (a *app) warnOfIdleFlags() {
	if a.launched != nil || a.relayed || !a.isCommand(plainCommands...) {
		return
	}
	for _, f := range a.flags {
		if !slices.Contains(plainFlags, f.Setting.Flag) {
			a.notef("fleet: warning: --%s has no effect on fleet %s", f.Setting.Flag, a.words[0])
		}
	}
}

// refuseForeignFlag says more of a flag that a command does not know, if a conversation or agents-fleet has it.
func refuseForeignFlag(word string) error {
	flag, _, _, _ := cutSessionFlag([]string{word})
	switch {
	case flag == nil:
		return config.RefuseFlag(word)
	case strings.HasPrefix(flag.name, "resume"):
		return fmt.Errorf("--%s is for a conversation, and goes with no command; to carry on a run: fleet resume RUN", flag.name)
	}
	return fmt.Errorf("--%s is for a conversation, and goes with no command", flag.name)
}
