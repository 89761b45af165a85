package cli

import (
	"cmp"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/retention"
	"github.com/fleet/fleet/internal/runs"
)

type gcCmd struct {
	DryRun    bool     `help:"Say what would be removed, and remove nothing."`
	OlderThan string   `placeholder:"AGE" help:"Remove runs that ended this long ago, as in 7d, 12h or 0. By default, the retention setting."`
	Discard   []string `placeholder:"RUN" help:"Remove this run too, even if it has the only copy of changes."`
}

func (c *gcCmd) Run(a *app) error {
	store, err := a.host.Store()
	if err != nil {
		return err
	}
	policy, err := c.policy(a, store)
	if err != nil {
		return err
	}
	report, err := retention.Collect(a.ctx, store, a.host.Config.Home, policy)
	if a.wantsJSON() {
		return errors.Join(err, a.printJSON(report))
	}
	printCollected(a, report)
	return err
}

func (c *gcCmd) policy(a *app, store *journal.Store) (retention.Policy, error) {
	limits := a.host.Config.Retention
	p := retention.Policy{Cutoff: limits.Cutoff(), Total: limits.TotalBytes(), DryRun: c.DryRun}
	if c.OlderThan != "" {
		text := c.OlderThan
		if days, err := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); err == nil && strings.HasSuffix(text, "d") {
			text = strconv.FormatUint(24*days, 10) + "h"
		}
		age, err := time.ParseDuration(text)
		if err != nil || age < 0 {
			return p, usagef("--older-than: %s is not an age such as 7d, 12h or 0", c.OlderThan)
		}
		p.Cutoff = time.Now().Add(-age)
	}
	for _, name := range c.Discard {
		r, err := store.Find(name, a.host.Workspace())
		if errors.Is(err, journal.ErrNoRun) {
			return p, runs.Usage(err)
		} else if err != nil {
			return p, err
		}
		p.Discard = append(p.Discard, r.ID)
	}
	return p, nil
}

func printCollected(a *app, report retention.Report) {
	removed, freed := "removed", "freed"
	if report.DryRun {
		removed, freed = "would remove", "would free"
	}
	size := func(bytes int64) string { return humanize.IBytes(uint64(bytes)) }
	t := newTable(a.stdout)
	for _, r := range report.Removed {
		t.row(removed+" "+r.What, cmp.Or(r.Run, r.Session, r.Path), r.Why+", "+size(r.Bytes))
	}
	for _, k := range report.Kept {
		t.row("kept run", k.Run, k.Why)
	}
	t.flush()
	a.printf("%s %s; the database is %s", freed, size(report.Freed), size(report.Database))
}
