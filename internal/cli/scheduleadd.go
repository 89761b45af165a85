package cli

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/alecthomas/kong"
	"github.com/kballard/go-shellquote"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/redact"
	"github.com/fleet/fleet/internal/runs"
	"github.com/fleet/fleet/internal/schedule"
)

type scheduleAddCmd struct {
	When     string   `arg:"" help:"A quoted cron expression, as in \"0 9 * * 1-5\", or an interval, as in 30m."`
	Workflow string   `arg:"" help:"A workflow's name, path or /command, such as /loop-target."`
	Params   []string `arg:"" optional:"" help:"Its params, and flags of fleet's for each run."`

	Name    string `placeholder:"ID" help:"The schedule's id; by default the workflow's name."`
	TZ      string `name:"tz" placeholder:"ZONE" help:"The time zone, as in Europe/Paris; by default this computer's as it is now."`
	Overlap string `enum:"skip,queue" default:"skip" help:"What a fire does while the run before it is at work: skip or queue."`
	CatchUp string `enum:"once,none" default:"once" help:"What to run for the fires that no daemon saw: once or none."`
}

// addSchedule is fleet schedule add. Its words skip the parser, since only the target knows its params.
func (a *app) addSchedule(words []string) error {
	c, err := a.parseScheduleAdd(words)
	if err != nil {
		return err
	}
	if run := cmp.Or(a.host.Getenv("FLEET_RUN"), a.host.Getenv("FLEET_ATTEMPT")); run != "" {
		a.notef("fleet: only a person adds a schedule, and this command is part of run %s", run)
		return exitRefused
	}
	spec, err := schedule.Parse(c.When, c.TZ)
	if err != nil {
		return runs.Usage(err)
	}
	terms := journal.Terms{When: spec.String(), Zone: spec.Zone.String(), Queue: c.Overlap == "queue", CatchUp: c.CatchUp == "once", Dir: a.host.Dir}
	tried, err := a.tryTarget(c, &terms)
	if err != nil {
		return err
	}
	table, err := a.timetable(spec, tried)
	if err != nil {
		return err
	}
	terms.Added = time.Now()
	s := journal.Schedule{Terms: terms, Next: spec.Next(terms.Added)}
	if s.ID, err = storeSchedule(table, s, c.Name); err != nil {
		return err
	}
	listing, err := table.find(s.ID)
	if err != nil {
		return err
	}
	a.notef("added %s: %s in %s, first at %s", s.ID, s.When, s.Zone, listing.Next.Format(zonedTime))
	if listed := a.withDaemon(listing)[0]; a.wantsJSON() {
		return a.printJSON(listed)
	}
	a.printf("%s", s.ID)
	return nil
}

// parseScheduleAdd also opens the host. Where a param has the name of one of the command's flags, it is the param.
func (a *app) parseScheduleAdd(words []string) (*scheduleAddCmd, error) {
	var own, positional []string
	for len(words) > 0 && len(positional) < 2 {
		if n := ownWords(words); n > 0 {
			own, words = append(own, words[:n]...), words[n:]
		} else if flag, rest, err := config.CutFlag(words); err != nil {
			return nil, runs.Usage(err)
		} else if flag != nil {
			a.flags, words = append(a.flags, *flag), rest
		} else {
			positional, words = append(positional, words[0]), words[1:]
		}
	}
	var params []string
	if len(positional) == 2 {
		if first, _, spaced := strings.Cut(positional[1], " "); spaced && strings.HasPrefix(first, "/") && !runs.IsPath(first) && !strings.HasSuffix(positional[1], ".md") {
			line, err := shellquote.Split(positional[1]) // a whole command in quotes, as -p takes it
			if err != nil {
				return nil, runs.Usage(err)
			}
			positional[1], words = line[0], append(line[1:], words...)
		}
		more, rest, err := a.sortTargetWords(positional[1], words)
		if err != nil {
			return nil, err
		}
		own, params = append(own, more...), rest
	}
	c := &scheduleAddCmd{}
	parser, err := kong.New(c)
	if err != nil {
		return nil, err
	}
	if _, err := parser.Parse(append(own, positional...)); err != nil {
		return nil, usagef("%v\nsee fleet schedule add --help", err)
	}
	if c.Params = params; c.Name != "" && (c.Name != scheduleID(c.Name) || len(c.Name) > 64) {
		return nil, usagef("--name takes up to 64 letters, digits, - and _, and begins with a letter or digit")
	}
	return c, nil
}

// ownWords counts the words at the front that make up one of scheduleAddCmd's flags.
func ownWords(words []string) int {
	switch flag, _, joined := strings.Cut(words[0], "="); {
	case !slices.Contains([]string{"--name", "--tz", "--overlap", "--catch-up"}, flag):
		return 0
	case joined:
		return 1
	}
	return min(2, len(words))
}

// forAddOnly reports whether a flag is spent on adding a schedule. Trust in a
// team is recorded then; given at each fire, it would accept any other team.
func forAddOnly(f config.Flag) bool {
	return slices.Contains([]string{"json", "detach", "trust-team"}, f.Setting.Flag)
}

// sortTargetWords parts the words after a target into the schedule's own flags, and those for each run.
func (a *app) sortTargetWords(target string, words []string) (own, kept []string, err error) {
	if err := a.openFor(target, words); err != nil {
		return nil, nil, err
	}
	var params definitions.Params
	if w, _ := a.host.Workflow(a.host.Catalog, target); w != nil { // trying it says what is wrong
		params = w.Params
	}
	for len(words) > 0 && words[0] != "--" {
		p, _, rest, _ := cutParam(params, words)
		flag, afterFlag, _ := config.CutFlag(words)
		switch n := ownWords(words); {
		case p != nil:
			kept, words = append(kept, words[:len(words)-len(rest)]...), rest
		case n > 0:
			own, words = append(own, words[:n]...), words[n:]
		case flag != nil && forAddOnly(*flag):
			a.flags, words = append(a.flags, *flag), afterFlag
		default:
			kept, words = append(kept, words[0]), words[1:]
		}
	}
	return own, append(kept, words...), nil
}

// tryTarget takes a fire's command as far as its run's beginning, and fills in what that shows.
func (a *app) tryTarget(c *scheduleAddCmd, terms *journal.Terms) (tried *runs.Run, err error) {
	a.flags = slices.DeleteFunc(a.flags, func(f config.Flag) bool { return f.Setting.Flag == "detach" })
	for _, f := range a.flags {
		if !forAddOnly(f) {
			terms.Words = append(terms.Words, f.String())
		}
	}
	terms.Words = slices.Concat(terms.Words, []string{"run", c.Workflow}, c.Params)
	a.onlyTry = func(r *runs.Run) error {
		tried = r
		params, err := r.Params()
		for name, param := range params {
			if text, ok := param.(string); ok && redact.LooksSecret(name) {
				terms.Secrets = append(terms.Secrets, name+"="+text)
			}
		}
		terms.Workflow, terms.Project, terms.Pins = r.Workflow, r.Workspace, a.pinsOf(r)
		return cmp.Or(err, r.Check(a.host.Config))
	}
	err = a.runWorkflow(c.Workflow, c.Params)
	return tried, err
}

// storeSchedule gives a schedule the name that was asked for, or else the first free one after its workflow's.
func storeSchedule(table timetable, s journal.Schedule, name string) (id string, err error) {
	base := cmp.Or(name, scheduleID(s.Workflow), "schedule")
	s.ID = base
	for n := 2; ; n++ {
		if added, err := table.add(s); added || err != nil {
			return s.ID, err
		} else if name != "" {
			return "", usagef("there is already a schedule %s; fleet schedule rm %[1]s removes it", name)
		}
		s.ID = fmt.Sprint(base, "-", n)
	}
}

func scheduleID(name string) string {
	return strings.TrimLeft(regexp.MustCompile(`[^\w-]+`).ReplaceAllString(name, "-"), "-_")
}
