// Package audit looks for faults and risks in a fleet's settings and surroundings.
package audit

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/ops/sitrep"
	"github.com/fleet/fleet/internal/progress"
	"github.com/fleet/fleet/internal/runs"
)

// The results of a check.
const (
	Passed  = "ok"
	Warning = "warning"
	Skipped = "skipped" // it cannot be made on this system
)

const staleBackup = 7 * 24 * time.Hour

// A Check is one finding.
type Check struct {
	Section string `json:"section"`
	Result  string `json:"result"`
	Message string `json:"message"`
}

type checks []Check

func (c *checks) add(section string, passed bool, format string, args ...any) {
	check := Check{section, Warning, fmt.Sprintf(format, args...)}
	if passed {
		check.Result = Passed
	}
	*c = append(*c, check)
}

// none passes if nothing is at fault.
func (c *checks) none(section string, faulty []string, good, bad string) {
	if len(faulty) == 0 {
		c.add(section, true, "%s", good)
	} else {
		c.add(section, false, "%s: %s", bad, strings.Join(faulty, ", "))
	}
}

// Run makes every check. It is given when the latest backup was made.
func Run(ctx context.Context, h *runs.Host, backedUp time.Time) ([]Check, error) {
	report, err := sitrep.Take(ctx, h, 0)
	if err != nil {
		return nil, err
	}
	var c checks
	c.file(config.Path(h.Config.Home))
	c.tokens(&h.Config.Ops)
	c.items(report)
	c.resources(ctx, h)
	if age := time.Since(backedUp); backedUp.IsZero() {
		c.add("Backups", false, "there is no backup; `fleet backup` makes one")
	} else {
		c.add("Backups", age <= staleBackup, "the last backup is %s old", progress.Count(int(age.Hours()/24), "day"))
	}
	return c, nil
}

const settings = "Configuration"

func (c *checks) file(path string) {
	info, err := os.Stat(path)
	if err != nil {
		c.add(settings, false, "there is no %s; `fleet init` writes one", path)
		return
	}
	c.add(settings, true, "the settings are in %s", path)
	switch mode := info.Mode().Perm(); {
	case runtime.GOOS == "windows":
		*c = append(*c, Check{settings, Skipped, "its permissions are not checked on Windows"})
	case mode&0o077 == 0:
		c.add(settings, true, "its permissions are %o", mode)
	default:
		c.add(settings, false, "its permissions are %o, and should be 600", mode)
	}
}

func (c *checks) tokens(ops *config.Ops) {
	var inline, placeholder, unset, without []string
	all := slices.Clone(ops.Standing())
	for _, r := range ops.Runtimes {
		all = append(all, r.Agent)
	}
	for i, a := range all {
		if a.Token != "" {
			inline = append(inline, a.Name)
		}
		switch {
		case isPlaceholder(a.Token), isPlaceholder(a.Bearer):
			placeholder = append(placeholder, a.Name)
		case a.TokenEnv != "" && a.Bearer == "":
			unset = append(unset, a.Name+" ("+a.TokenEnv+")")
		case a.Bearer == "" && i < len(ops.Standing()) && a != ops.Gateway:
			without = append(without, a.Name)
		}
	}
	if len(all) > 0 {
		c.none(settings, inline, "no token is inline", "inline tokens, which tokenEnv would keep out of the file")
		c.none(settings, placeholder, "no token is a placeholder", "placeholder tokens")
		c.none(settings, unset, "every tokenEnv is set", "tokenEnv names a variable that is not set")
		c.none(settings, without, "every agent names a token", "agents with no token")
	}
}

func isPlaceholder(token config.Secret) bool {
	text := strings.ToLower(strings.ReplaceAll(string(token), "_", "-"))
	return slices.Contains([]string{"changeme", "change-me", "todo", "token", "placeholder", "redacted"}, text) ||
		slices.ContainsFunc([]string{"your-", "replace-", "xxx", "<"}, func(start string) bool { return strings.HasPrefix(text, start) })
}

func (c *checks) items(report *sitrep.Report) {
	for _, t := range report.Tallies() {
		var faulty []string
		for _, i := range t.Unwell {
			faulty = append(faulty, fmt.Sprintf("%s (%s)", i.Name, cmp.Or(i.Message, i.Status)))
		}
		c.none(t.Title, faulty, fmt.Sprintf("%d of %[1]d well", t.Count), fmt.Sprintf("%d of %d not well", len(faulty), t.Count))
	}
}
