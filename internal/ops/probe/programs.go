package probe

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/fleet/fleet/internal/proc"
	"github.com/fleet/fleet/internal/runs"
)

// maxOutput is as much of a program's answer as is kept.
const maxOutput = 16 << 20

type cappedText struct{ text strings.Builder }

func (c *cappedText) Write(p []byte) (int, error) {
	c.text.Write(p[:min(len(p), maxOutput-c.text.Len())])
	return len(p), nil
}

// Ask runs a program, without any gateway's token, and returns what it printed even if it failed.
func Ask(ctx context.Context, h *runs.Host, s proc.Spec) (string, error) {
	var out cappedText
	var complaint proc.Tail
	s.Env, s.Stdout, s.Stderr, s.Tag = append(h.Config.Ops.Withhold(h.Env), s.Env...), &out, &complaint, "probe-"+rand.Text()
	code, err := proc.Run(ctx, s)
	if err == nil && code != 0 {
		err = fmt.Errorf("%s exited with %d: %s", s.Argv[0], code, cmp.Or(complaint.String(), "it did not say why"))
	}
	return strings.TrimSpace(out.text.String()), err
}

func probeContainer(ctx context.Context, h *runs.Host, t Target) finding {
	out, err := Ask(ctx, h, proc.Spec{Argv: []string{"docker", "inspect", "--type=container", "--", t.Container}})
	var found []struct {
		Config struct{ Image string }
		State  struct {
			Status string
			Health struct{ Status string }
		}
	}
	switch {
	case err != nil && strings.Contains(strings.ToLower(err.Error()), "no such container"):
		return finding{Status: Offline, Message: "there is no such container", Verified: true}
	case err != nil:
		return finding{Status: Unknown, Message: err.Error()}
	case json.Unmarshal([]byte(out), &found) != nil || len(found) != 1:
		return finding{Status: Unknown, Message: "docker did not describe one container"}
	}
	state := found[0].State
	status := map[string]string{"running": Online, "restarting": Starting, "paused": Degraded}[state.Status]
	if status == Online { // a stopped container keeps its last health
		status = cmp.Or(map[string]string{"starting": Starting, "unhealthy": Degraded}[state.Health.Status], Online)
		state.Status = cmp.Or(state.Health.Status, state.Status)
	}
	return finding{Status: cmp.Or(status, Offline), Message: state.Status, Version: found[0].Config.Image, Verified: true}
}

func probeUnit(ctx context.Context, h *runs.Host, t Target) finding {
	state, err := Ask(ctx, h, proc.Spec{Argv: []string{"systemctl", "--user", "is-active", "--", t.Name}})
	switch {
	case state == "active" && err == nil:
		return finding{Status: Online, Message: state, Verified: true}
	case state == "activating", state == "reloading":
		return finding{Status: Starting, Message: state, Verified: true}
	case state == "" && err != nil:
		return finding{Status: Unknown, Message: err.Error()}
	}
	return finding{Status: Offline, Message: state, Verified: true}
}
