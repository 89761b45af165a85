package retention

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/journal"
)

const (
	trimEvery = 24 * time.Hour
	// trimFor bounds what one run pays. The next goes on from there.
	trimFor = 2 * time.Second
	// Logs are also trimmed when they have grown by a twentieth of the limit. Small ones are not counted.
	growthShare, countedShare = 20, 10_000
)

// A stamp says when logs were last trimmed, under which limits, and what has been logged since.
type stamp struct {
	Trimmed       time.Time
	Days, TotalMB float64
	Logged        int64
}

// Tend keeps the logs within the settings. It is called by the owner of a run that has stopped
// or is looping, and usually reads one small file. What fails is left for `fleet gc` to report.
func Tend(ctx context.Context, store *journal.Store, c *config.Config, r *journal.Run, ended bool) {
	limits := c.Retention
	if limits.TranscriptsOff && ended {
		_ = os.RemoveAll(filepath.Join(r.Dir(), conversations))
	}
	if limits.Days == 0 && limits.TotalMB == 0 || ctx.Err() != nil {
		return
	}
	file, total := filepath.Join(c.Home, "runs", ".trimmed"), limits.TotalBytes()
	var last stamp
	data, _ := os.ReadFile(file)
	_ = json.Unmarshal(data, &last) // without one, it is time
	var logged int64
	if total > 0 {
		logged = measure(logsIn(r.Dir())...).bytes
	}
	last.Logged += logged
	if time.Since(last.Trimmed).Abs() < trimEvery && last.Days == limits.Days && last.TotalMB == limits.TotalMB && last.Logged <= total/growthShare {
		if logged > total/countedShare {
			last.write(file)
		}
		return
	}
	stamp{Trimmed: time.Now(), Days: limits.Days, TotalMB: limits.TotalMB}.write(file) // first, so that other runs leave it to this one
	p := newPass(store, c.Home, Policy{Cutoff: limits.Cutoff(), Total: total})
	ctx, stop := context.WithTimeout(ctx, trimFor)
	defer stop()
	if err := p.trimLogs(ctx); errors.Is(err, context.DeadlineExceeded) && len(p.trimmed) > 0 {
		_ = os.Remove(file)
	}
}

func (s stamp) write(file string) {
	data, _ := json.Marshal(s) // it is plain
	_ = os.WriteFile(file, data, 0o600)
}
