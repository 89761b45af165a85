package cli

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/internal/progress"
	"github.com/fleet/fleet/internal/team"
)

type allowCmd struct {
	Yes    bool `short:"y" help:"Do not ask."`
	Revoke bool `help:"Withdraw all that was allowed here, and the trust in the project's team."`
}

func (c *allowCmd) Run(a *app) error {
	act := c.allow
	if c.Revoke {
		act = revoke
	}
	changes, err := act(a)
	if err == nil && a.wantsJSON() {
		return a.printJSON(changes)
	}
	return err
}

func (c *allowCmd) allow(a *app) ([]definitions.Change, error) {
	review := a.host.Catalog.Review()
	out := a.stdout
	if a.wantsJSON() {
		out = a.stderr
	}
	for _, change := range review.Changes {
		fmt.Fprintln(out, describeChange(change)) // not redacted: a reviewer must see all that is there
	}
	for _, p := range review.Unreadable {
		a.notef("%s is left out: %s", oneLine(p.Pos.File.Path), p.Message)
	}
	if len(review.Changes) == 0 {
		a.notef("this project has no definitions that are not already allowed")
		return review.Changes, nil
	}
	count := progress.Count(len(review.Changes), "change")
	if !c.Yes {
		if !a.interactive() {
			return nil, usagef("nothing was allowed, as there is no terminal to ask at; after reading the above, run fleet allow --yes")
		}
		if answer, _ := a.readLine("These can run commands and agents as you. Allow " + count + "? [y/N] "); !isYes(answer) {
			a.notef("nothing was allowed")
			return nil, exitRefused
		}
	}
	if err := review.Allow(); err != nil {
		return nil, err
	}
	a.notef("allowed %s; a file that changes must be allowed again", count)
	return review.Changes, nil
}

func revoke(a *app) ([]definitions.Change, error) {
	revoked, err := a.host.Catalog.Revoke()
	if err != nil {
		return nil, err
	}
	a.notef("revoked %s", progress.Count(len(revoked), "file"))
	hadTeam, err := team.Revoke(a.host.Config.Home, a.host.Catalog.ProjectID())
	if hadTeam {
		a.notef("revoked the trust in the team's repository")
	}
	return revoked, err
}

// describeChange gives a heading and a diff. Each line of a file is marked, so none can pass for a heading.
func describeChange(c definitions.Change) string {
	lines := strings.SplitAfterN(string(diff.Diff("", []byte(c.Before), "", []byte(c.After))), "\n", 4)
	return fmt.Sprintf("==> %s (%s %s)\n%s", oneLine(c.Path), c.Change, c.Kind, spelledOut(lines[len(lines)-1]))
}

// spelledOut writes, as in \x1b or \u202e, each character that a terminal would obey or leave unseen.
func spelledOut(text string) string {
	var out []byte
	for _, r := range text {
		switch {
		case r == '\n', r == '\t', unicode.IsPrint(r) && !unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector):
			out = utf8.AppendRune(out, r)
		case r < utf8.RuneSelf:
			out = fmt.Appendf(out, `\x%02x`, r)
		default:
			out = fmt.Appendf(out, `\u%04x`, r)
		}
	}
	return string(out)
}

func oneLine(text string) string { return strings.ReplaceAll(spelledOut(text), "\n", `\n`) }

// noteSkipped names the untrusted files that the command has passed over, and has not yet named.
func (a *app) noteSkipped() { a.noteUntrusted("skipped as untrusted", a.host.Catalog.Skipped()) }

// noteUntrusted names files on one line for each way of trusting them.
func (a *app) noteUntrusted(lead string, files []*definitions.File) {
	var cures []string
	paths := map[string][]string{}
	for _, f := range files {
		cure := a.host.Catalog.Cure(f)
		if paths[cure] == nil {
			cures = append(cures, cure)
		}
		paths[cure] = append(paths[cure], oneLine(f.Path))
	}
	for _, cure := range cures {
		a.notef("%s: %s; %s", lead, strings.Join(paths[cure], ", "), cure)
	}
}
