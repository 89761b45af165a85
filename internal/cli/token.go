package cli

import (
	"fmt"

	"github.com/fleet/fleet/internal/progress"
	"github.com/fleet/fleet/internal/web/access"
)

type tokenCmd struct {
	ReadOnly  bool `xor:"what" help:"Make one that cannot start, answer or stop runs."`
	RevokeAll bool `xor:"what" help:"End every token that this command has printed, and every unused link."`
}

func (c *tokenCmd) Run(a *app) error {
	tokens, right := access.Tokens{Home: a.host.Config.Home}, access.Act
	if c.RevokeAll {
		n, err := tokens.RevokeAll()
		if err != nil {
			return err
		}
		return a.printOne("revoked", n, "revoked "+progress.Count(n, "token"))
	} else if c.ReadOnly {
		right = access.Read
	}
	token, err := tokens.Issue(right)
	if err != nil {
		return err
	}
	return a.printOne("token", token, token)
}

// printOne prints a result that is one line, or with --json one field. It is not redacted.
func (a *app) printOne(key string, field any, line string) error {
	if a.wantsJSON() {
		return a.printJSON(map[string]any{key: field})
	}
	_, err := fmt.Fprintln(a.stdout, line)
	return err
}
