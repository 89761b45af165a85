package config

import (
	"errors"
	"fmt"
	"slices"
)

// The bypasses that --yolo can turn on, as indexes of Posture.Bypasses.
const (
	Sec2 = iota
	Sec4
	MCPAllowlist
	SecR32
	bypasses
)

const (
	legacyEnv = prefix + "YOLO_LEGACY"
	claudeEnv = prefix + "CLAUDE_BYPASS_PERMISSIONS"
)

type yolo struct {
	on, all, legacy, claude bool
	acks                    [bypasses]bool
}

// A Grant says whether something is allowed, and by what.
type Grant struct {
	Active bool
	Source string // cli, config, env or env-legacy; "" if it is not active
	Via    string // what was typed or set
}

// A Posture says which of the usual restrictions are lifted.
type Posture struct {
	Escalation Grant
	Yolo       Grant // its Source is "" if only Legacy turns it on
	Legacy     bool
	Bypasses   [bypasses]Grant
}

// Posture works out which bypasses are active. An acknowledgement on the
// command line comes before one in config.json, and that before the variables.
func (c *Config) Posture() Posture {
	y := &c.yolo
	p := Posture{Escalation: c.grant(&c.escalation), Yolo: c.grant(&y.on), Legacy: y.legacy}
	p.Yolo.Active = y.on || y.legacy && !c.vetoed(&y.on)
	for i := range p.Bypasses {
		ack, all := c.grant(&y.acks[i]), c.grant(&y.all)
		if all.Active && ack.Source != CLI.String() {
			ack = all
		}
		if ack.Source == CLI.String() {
			ack.Via = "--yolo " + ack.Via
		}
		switch {
		case c.vetoed(&y.acks[i]):
		case p.Yolo.Active && ack.Active:
			p.Bypasses[i] = ack
		case p.Yolo.Active && y.legacy:
			p.Bypasses[i] = Grant{true, "env-legacy", legacyEnv + "=1"}
		case i == Sec2 && y.claude:
			p.Bypasses[i] = Grant{true, Env.String(), claudeEnv + "=1"}
		}
	}
	return p
}

func (c *Config) grant(on *bool) Grant {
	switch from := c.sources[on]; {
	case !*on:
		return Grant{}
	case from.Tier == File:
		return Grant{true, from.Tier.String(), "config.json " + from.Name}
	default:
		return Grant{true, from.Tier.String(), from.Name}
	}
}

// vetoed reports whether a switch was given as --switch=false.
func (c *Config) vetoed(on *bool) bool { return !*on && c.sources[on].Tier == CLI }

// MCPBypass reports whether the MCP allowlists of roles and crews are bypassed.
func (c *Config) MCPBypass() bool { return c.Posture().Bypasses[MCPAllowlist].Active }

// CheckYolo refuses a --yolo that acknowledges nothing, and warns of the other
// halves that have no effect alone. It needs all of a command's flags.
func (c *Config) CheckYolo() (warning, err error) {
	y := &c.yolo
	acknowledged := y.all || y.legacy || slices.Contains(y.acks[:], true)
	switch {
	case y.on && !acknowledged && c.sources[&y.on].Tier == CLI:
		return nil, fmt.Errorf("--yolo requires at least one --acknowledge-* flag. Use --acknowledge-all-sec for legacy full-bypass behavior, "+
			"or set %s=1 for CI scripts that cannot change command lines. See docs/permissions.md for details", legacyEnv)
	case y.on && !acknowledged:
		return errors.New("yolo in config.json bypasses nothing without an entry in yoloAcks"), nil
	case c.Posture().Yolo.Active:
		return nil, nil
	}
	for _, ack := range []*bool{&y.all, &y.acks[Sec2], &y.acks[Sec4], &y.acks[MCPAllowlist], &y.acks[SecR32]} {
		if given := c.grant(ack); given.Source == CLI.String() {
			return fmt.Errorf("%s needs --yolo", given.Via), nil
		}
	}
	return nil, nil
}
