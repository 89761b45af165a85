package audit

import (
	"context"
	"os"
	"regexp"
	"strconv"

	"github.com/fleet/fleet/internal/ops/probe"
	"github.com/fleet/fleet/internal/proc"
	"github.com/fleet/fleet/internal/runs"
)

// fullPercent is the use of memory or disk above which it is warned of.
const fullPercent = 90

// resources skips what the system does not tell.
func (c *checks) resources(ctx context.Context, h *runs.Host) {
	use := func(what string, percent int) {
		if percent < 0 {
			*c = append(*c, Check{"Resources", Skipped, what + " cannot be measured here"})
		} else {
			c.add("Resources", percent <= fullPercent, "%s is %d%% full", what, percent)
		}
	}
	memory, _ := os.ReadFile("/proc/meminfo")
	percent := -1
	if total, free := number(`MemTotal:\s+(\d+)`, string(memory)), number(`MemAvailable:\s+(\d+)`, string(memory)); total > 0 && free >= 0 {
		percent = 100 - int(100*float64(free)/float64(total))
	}
	use("memory", percent)
	ctx, cancel := context.WithTimeout(ctx, h.Config.Ops.AdapterTimeout())
	defer cancel()
	disk, _ := probe.Ask(ctx, h, proc.Spec{Argv: []string{"df", "-P", h.Config.Home}})
	use("the disk of fleet's home", number(`\s(\d+)%\s`, disk))
}

// number returns -1 if the text has none.
func number(pattern, text string) int {
	if match := regexp.MustCompile(pattern).FindStringSubmatch(text); match != nil {
		if n, err := strconv.Atoi(match[1]); err == nil {
			return n
		}
	}
	return -1
}
