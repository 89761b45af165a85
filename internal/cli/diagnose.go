package cli

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/permission"
)

type diagnoseCmd struct{}

// A diagnosis is the JSON of /diagnose. Scripts read it, so its shape is fixed.
type diagnosis struct {
	Permissions struct {
		SchemaVersion   int                             `json:"schema_version"`
		ConfigOverrides map[string]permission.Overrides `json:"config_overrides"`
		Escalation      grantJSON                       `json:"allow_privilege_escalation"`
		Yolo            struct {
			grantJSON
			Env bool `json:"env"`
		} `json:"yolo"`
		Acks struct {
			Sec2   grantJSON `json:"sec2"`
			Sec4   grantJSON `json:"sec4"`
			MCP    grantJSON `json:"mcp_bypass"`
			SecR32 grantJSON `json:"sec_r3_2"`
		} `json:"yolo_acks"`
		ActiveBypasses []string `json:"active_bypasses"`
	} `json:"permissions"`
	Settings []config.Entry `json:"settings"`
	Unread   []string       `json:"unread"`
}

type grantJSON struct {
	Active bool    `json:"active"`
	Source *string `json:"source"`
}

func asJSON(g config.Grant) grantJSON {
	if g.Source == "" {
		return grantJSON{Active: g.Active}
	}
	return grantJSON{g.Active, &g.Source}
}

// bypassWords has, for each bypass, its name in JSON and in text, and its state in text.
var bypassWords = [...]struct{ long, short, on, off string }{
	config.Sec2:         {"SEC-2: Claude bypass", "SEC-2 (Claude bypass)", "ACTIVE", "NOT ACTIVE (would require --yolo --acknowledge-sec2)"},
	config.Sec4:         {"SEC-4: privilege escalation", "SEC-4 (privilege escalation)", "ACTIVE", "NOT ACTIVE (would require --yolo --acknowledge-sec4)"},
	config.MCPAllowlist: {"MCP allowlist", "MCP allowlist", "BYPASSED", "NOT BYPASSED"},
	config.SecR32:       {"SEC-R3-2: unknown-kind fail-closed", "SEC-R3-2", "BYPASSED", "NOT BYPASSED"},
}

func activeBypasses(p config.Posture) []string {
	active := []string{}
	for i, bypass := range p.Bypasses {
		if bypass.Active {
			active = append(active, bypassWords[i].long+" via "+bypass.Via)
		}
	}
	return active
}

func (diagnoseCmd) Run(a *app) error {
	c := a.host.Config
	posture := c.Posture()
	d := diagnosis{Settings: c.Entries(a.host.Redactor), Unread: append([]string{}, c.Unread(a.host.Env)...)}
	if !a.wantsJSON() {
		a.printPosture(posture, c.Permissions)
		a.printf("\nSettings:")
		a.printEntries("  ", d.Settings)
		for _, note := range d.Unread {
			a.printf("  %s", note)
		}
		return nil
	}
	p := &d.Permissions
	p.SchemaVersion, p.ConfigOverrides, p.ActiveBypasses = 1, map[string]permission.Overrides{}, activeBypasses(posture)
	maps.Copy(p.ConfigOverrides, c.Permissions)
	p.Escalation, p.Yolo.grantJSON, p.Yolo.Env = asJSON(posture.Escalation), asJSON(posture.Yolo), posture.Legacy
	p.Acks.Sec2, p.Acks.Sec4 = asJSON(posture.Bypasses[config.Sec2]), asJSON(posture.Bypasses[config.Sec4])
	p.Acks.MCP, p.Acks.SecR32 = asJSON(posture.Bypasses[config.MCPAllowlist]), asJSON(posture.Bypasses[config.SecR32])
	return a.printJSON(d)
}

func (a *app) printPosture(p config.Posture, overrides map[string]permission.Overrides) {
	active := len(activeBypasses(p))
	if active == 0 {
		a.printf("Permission posture: All SEC restrictions in effect. No bypasses active.")
	} else {
		a.printf("Permission posture:\n  Effective restrictions: %d SEC bypasses ACTIVE", active)
		for i, bypass := range p.Bypasses {
			if words := bypassWords[i]; bypass.Active {
				a.printf("  - %s: %s via %s", words.short, words.on, bypass.Via)
			} else {
				a.printf("  - %s: %s", words.short, words.off)
			}
		}
	}
	var listed string
	for _, agentType := range slices.Sorted(maps.Keys(overrides)) {
		encoded, _ := json.Marshal(overrides[agentType]) // it was read from JSON
		listed += "\n    " + agentType + ": " + string(encoded)
	}
	if active > 0 || listed != "" {
		a.printf("  Config overrides:%s", cmp.Or(listed, " none"))
	}
	if p.Escalation.Active {
		a.printf("  Privilege escalation: ALLOWED via %s", p.Escalation.Via)
	}
}
