package cli

import (
	"fmt"

	"github.com/fleet/fleet/internal/complete"
)

type completionCmd struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

type completionJSON struct {
	Shell  string `json:"shell"`
	Script string `json:"script"`
}

func (c *completionCmd) Run(a *app) error {
	script, err := complete.Script(c.Shell)
	if err != nil {
		return err
	}
	if a.wantsJSON() {
		return a.printJSON(completionJSON{c.Shell, script})
	}
	_, err = fmt.Fprint(a.stdout, script)
	return err
}

// completeLine answers a completion script, which gives its shell, the line and, from bash, the text to replace.
func (a *app) completeLine(args []string) error {
	if len(args) < 2 {
		return usagef("__complete is for the scripts that `fleet completion` prints")
	}
	line := complete.Parse(args[1])
	candidates, err := a.candidates(line.Before, line.Word)
	for _, reply := range line.Replies(args[0], args[len(args)-1], candidates) {
		fmt.Fprintln(a.stdout, reply)
	}
	return err
}
