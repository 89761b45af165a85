package config

import (
	"cmp"
	"encoding/json"
	"time"

	"github.com/fleet/fleet/internal/redact"
)

// An Entry is a setting as it is shown.
type Entry struct {
	Name   string `json:"name"`           // its key, else its variable, else its flag
	Value  any    `json:"value"`          // as decoded JSON, without secrets; nil if it is not set
	Source string `json:"source"`         // default, config, env or cli
	From   string `json:"from,omitempty"` // the key, variable or flag that gave it
}

// Entries returns every setting.
func (c *Config) Entries(r *redact.Redactor) []Entry {
	home := c.sources[&c.Home]
	entries := []Entry{{"FLEET_HOME", c.Home, home.Tier.String(), home.Name}}
	for i := range Settings {
		if s := &Settings[i]; s.means == nil {
			entries = append(entries, c.entry(s, r))
		}
	}
	return entries
}

// Get returns the setting that has a key, or the part of one that the key leads to.
func (c *Config) Get(key string, r *redact.Redactor) (Entry, error) {
	s, inner, err := findKey(key)
	if err != nil {
		return Entry{}, err
	}
	e := c.entry(s, r)
	for _, name := range inner {
		object, _ := e.Value.(map[string]any)
		if e.Name, e.Value = key, object[name]; e.Value == nil {
			e.Source, e.From = Default.String(), ""
		}
	}
	return e, nil
}

func (c *Config) entry(s *Setting, r *redact.Redactor) Entry {
	var data any
	encoded, _ := json.Marshal(s.value(c)) // all that is read can be written
	parts, _ := redact.Settings(encoded)
	r = r.WithSettings(parts)
	for _, part := range parts {
		if public, secret := r.Setting(part); secret {
			part.Set(public)
		}
	}
	if _ = json.Unmarshal(parts[0].Pack(), &data); data == "" {
		data = nil
	}
	from := c.sources[s.field(c)]
	return Entry{cmp.Or(s.Key, s.Env, "--"+s.Flag), r.Data(data), from.Tier.String(), from.Name}
}

// value returns a field in the form in which it is given.
func (s *Setting) value(c *Config) any {
	duration := func(d time.Duration) any {
		if s.millis {
			return d.Milliseconds()
		}
		return d.String()
	}
	switch field := s.field(c).(type) {
	case *bool:
		return *field != s.inverted
	case *time.Duration:
		return duration(*field)
	case **time.Duration:
		if *field != nil {
			return duration(**field)
		}
	}
	return s.field(c)
}
