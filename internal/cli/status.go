package cli

import (
	"time"

	"github.com/fleet/fleet/internal/progress"
	"github.com/fleet/fleet/internal/web/descriptor"
)

type statusCmd struct{}

type statusJSON struct {
	Up            bool      `json:"up"`
	URL           string    `json:"url,omitempty"`
	PID           int       `json:"pid,omitempty"`
	Started       time.Time `json:"started,omitzero"`
	UptimeSeconds float64   `json:"uptimeSeconds,omitempty"`
	Schedules     bool      `json:"schedules"` // a daemon fires them
}

func (c *statusCmd) Run(a *app) (err error) {
	d, health, up := descriptor.Find(a.ctx, a.host.Config.DescriptorPath())
	status, uptime := statusJSON{Up: up, Schedules: health.Schedules}, time.Since(health.Started)
	if up {
		status.URL, status.PID, status.Started, status.UptimeSeconds = d.URL(), health.PID, health.Started, uptime.Seconds()
	}
	switch {
	case a.wantsJSON():
		err = a.printJSON(status)
	case !up:
		a.printf("the server is not running; `fleet serve` starts it")
	default:
		if a.printf("the server is up at %s, for %s (process %d)", status.URL, progress.Duration(uptime), status.PID); !status.Schedules {
			a.printf("it serves only the dashboard and the API; schedules need `fleet serve`")
		}
	}
	if err == nil && !up {
		return exitFailed
	}
	return err
}
