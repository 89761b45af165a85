package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// A Tier is a kind of source. A higher one wins.
type Tier int

// The tiers, weakest first.
const (
	Default Tier = iota
	File
	Env
	CLI
)

func (t Tier) String() string { return [...]string{"default", "config", "env", "cli"}[t] }

// A Source is where a value came from.
type Source struct {
	Tier Tier
	Name string // the key, variable or flag
}

type loader struct {
	*Config
	warnings, faults []error
}

// Load resolves every setting. A malformed flag is an error. A malformed
// variable or key is passed over with a warning, unless the setting is Strict.
// With an error it still returns what it could resolve, if it found fleet's home.
func Load(flags []Flag, getenv func(string) string) (c *Config, warnings []error, err error) {
	l := loader{Config: &Config{sources: map[any]Source{}}}
	if err := l.findHome(getenv); err != nil {
		return nil, nil, err
	}
	l.file, err = readFile(Path(l.Home))
	l.faults = append(l.faults, err)
	for i := range Settings {
		s := &Settings[i]
		if s.Default != "" {
			l.took(s, Source{}, s.setText(l.Config, s.Default))
		}
		l.fromFile(s)
		l.fromEnv(s, s.Env, getenv)
		l.fromEnv(s, s.OverEnv, getenv)
	}
	for _, f := range flags {
		l.took(f.Setting, Source{CLI, "--" + f.Setting.Flag}, f.Setting.setText(l.Config, f.Value))
	}
	l.Ops.settle(l.Home, getenv)
	if l.workflowWatchdogOff {
		l.Watchdog.Off, l.sources[&l.Watchdog.Off] = true, l.sources[&l.workflowWatchdogOff]
	}
	for _, key := range unreadKeys(jsonObject{"yoloAcks": l.file["yoloAcks"]}, "") {
		_, _, unknown := findKey(key)
		l.warnings = append(l.warnings, fmt.Errorf("%s: %w", Path(l.Home), unknown))
	}
	for _, key := range unreadKeys(l.file, "") {
		if err := misspeltRestraint(key); err != nil {
			l.faults = append(l.faults, fmt.Errorf("%s: %w", Path(l.Home), err))
		}
	}
	return l.Config, l.warnings, errors.Join(l.faults...)
}

func (l *loader) fromFile(s *Setting) {
	raw, err := lookup(l.file, s.Key)
	if raw != nil {
		err = s.setJSON(l.Config, raw)
	} else if err == nil {
		return
	}
	l.took(s, Source{File, s.Key}, err)
}

func (l *loader) fromEnv(s *Setting, name string, getenv func(string) string) {
	if name == "" {
		return
	}
	if text := getenv(name); s.digit && text != "" && text != "0" && text != "1" {
		l.took(s, Source{Env, name}, fmt.Errorf("%s is not 1 or 0", text))
	} else if text != "" {
		l.took(s, Source{Env, name}, s.setText(l.Config, text))
	}
}

// took records where a setting's value came from, or why it did not.
func (l *loader) took(s *Setting, from Source, err error) {
	if err == nil {
		l.sources[s.field(l.Config)] = from
		return
	}
	each := []error{err}
	if entries, ok := err.(interface{ Unwrap() []error }); ok { // the other entries were taken
		each, l.sources[s.field(l.Config)] = entries.Unwrap(), from
	}
	for _, err := range each {
		if err = fmt.Errorf("%s: %w", from.Name, err); from.Tier == File {
			err = fmt.Errorf("%s: %w", Path(l.Home), err)
		}
		if s.Strict || from.Tier == CLI {
			l.faults = append(l.faults, err)
		} else {
			l.warnings = append(l.warnings, err)
		}
	}
}

func (l *loader) findHome(getenv func(string) string) (err error) {
	for _, name := range []string{"FLEET_HOME", prefix + "HOME"} {
		if dir := getenv(name); dir != "" {
			l.sources[&l.Home] = Source{Env, name}
			l.Home, err = filepath.Abs(dir)
			return err
		}
	}
	dir, err := os.UserHomeDir()
	if err != nil {
		return fmt.Errorf("%w; set FLEET_HOME", err)
	}
	l.Home = filepath.Join(dir, ".fleet")
	return nil
}
