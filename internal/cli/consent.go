package cli

import "github.com/fleet/fleet/internal/redact"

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
