package cli

import "errors"

// goAhead is the flag of a command that asks before it acts.
type goAhead struct {
	Yes bool `short:"y" help:"Do not ask."`
}

// ask returns nil if the user agrees to a deed, which is worded to follow "this would".
func (c goAhead) ask(a *app, deed string) error {
	if c.Yes {
		return nil
	} else if !a.interactive() {
		return usagef("this would %s; give --yes to go ahead", deed)
	}
	a.notef("This would %s.", deed)
	if answer, _ := a.readLine("Go ahead? [y/N] "); !isYes(answer) {
		return errors.New("nothing was done")
	}
	return nil
}
