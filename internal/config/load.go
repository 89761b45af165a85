package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Load resolves every setting. A malformed flag is an error. A malformed
// variable or key is passed over with a warning, unless the setting is Strict.
func Load(flags []Flag, getenv func(string) string) (c *Config, warnings []error, err error) {
	c = &Config{}
	if c.Home, err = home(getenv); err != nil {
		return nil, nil, err
	}
	path := filepath.Join(c.Home, "config.json")
	file, err := readFile(path)
	if err != nil {
		return nil, nil, err
	}
	for i := range Settings {
		s := &Settings[i]
		var faults []error
		if s.Default != "" {
			faults = append(faults, s.set(c, s.Default))
		}
		if err := s.setFromFile(c, file); err != nil {
			faults = append(faults, fmt.Errorf("%s: %s: %w", path, s.Key, err))
		}
		if text := getenv(s.Env); text != "" {
			if err := s.set(c, text); err != nil {
				faults = append(faults, fmt.Errorf("%s: %w", s.Env, err))
			}
		}
		if fault := errors.Join(faults...); fault != nil && s.Strict {
			return nil, nil, fault
		} else if fault != nil {
			warnings = append(warnings, fault)
		}
	}
	for _, f := range flags {
		if err := f.Setting.set(c, f.Value); err != nil {
			return nil, nil, fmt.Errorf("--%s: %w", f.Setting.Flag, err)
		}
	}
	return c, warnings, nil
}

func home(getenv func(string) string) (string, error) {
	if dir := cmp.Or(getenv("FLEET_HOME"), getenv("AGENTS_FLEET_HOME")); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("%w; set FLEET_HOME", err)
	}
	return filepath.Join(dir, ".fleet"), nil
}

type jsonObject = map[string]json.RawMessage

func readFile(path string) (file jsonObject, err error) {
	text, err := os.ReadFile(path)
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(bytes.TrimSpace(text)) == 0 {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	err = json.Unmarshal(text, &file)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		before := text[:max(syntax.Offset-1, 0)]
		return nil, fmt.Errorf("%s:%d:%d: %w", path, bytes.Count(before, []byte("\n"))+1, len(before)-bytes.LastIndexByte(before, '\n'), err)
	} else if err != nil {
		return nil, fmt.Errorf("%s: it must hold a JSON object", path)
	}
	return file, nil
}

func (s *Setting) setFromFile(c *Config, file jsonObject) error {
	section, key, nested := strings.Cut(s.Key, ".")
	raw := file[section]
	if nested && raw != nil {
		var inner jsonObject
		if json.Unmarshal(raw, &inner) != nil {
			return fmt.Errorf("%s must be an object", section)
		}
		raw = inner[key]
	}
	if s.Key == "" || raw == nil || string(raw) == "null" {
		return nil
	}
	switch field := s.field(c).(type) {
	case *string:
		var text string
		if json.Unmarshal(raw, &text) != nil {
			return fmt.Errorf("%s is not a string", raw)
		}
		return s.set(c, text)
	case *int, *bool, **bool:
		return s.set(c, string(raw))
	default:
		return json.Unmarshal(raw, field)
	}
}

func (s *Setting) set(c *Config, text string) error {
	switch field := s.field(c).(type) {
	case *string:
		if s.Choices != nil && !slices.Contains(s.Choices, text) {
			return fmt.Errorf("%q is not one of %s", text, strings.Join(s.Choices, ", "))
		}
		*field = text
	case *int:
		n, err := strconv.Atoi(text)
		if err != nil || n < 1 {
			return fmt.Errorf("%s is not a whole number from 1 up", text)
		}
		*field = n
	default:
		on, err := strconv.ParseBool(text)
		if err != nil {
			return fmt.Errorf("%s is not true, false, 1 or 0", text)
		}
		if plain, ok := field.(*bool); ok {
			*plain = on
		} else {
			*field.(**bool) = &on
		}
	}
	return nil
}
