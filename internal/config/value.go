package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/internal/permission"
	"github.com/fleet/fleet/internal/suggest"
)

// setText sets a field from a flag or a variable. On an error the field is unchanged.
func (s *Setting) setText(c *Config, text string) error {
	if s.Choices != nil && !slices.Contains(s.Choices, text) {
		return fmt.Errorf("%q is not one of %s", text, strings.Join(s.Choices, ", "))
	}
	if s.means != nil {
		text = s.means[text]
	}
	switch field := s.field(c).(type) {
	case *string:
		*field = text
	case *[]string:
		*field = slices.DeleteFunc(filepath.SplitList(text), func(path string) bool { return path == "" })
	case *bool:
		return assign(field, text, s.parseBool)
	case **bool:
		return assign(field, text, optional(s.parseBool))
	case *int:
		return assign(field, text, s.parseInt)
	case *float64:
		return assign(field, text, s.parseAmount)
	case *time.Duration:
		return assign(field, text, s.parseDuration)
	case **time.Duration:
		return assign(field, text, optional(s.parseDuration))
	}
	return nil
}

// setJSON sets a field from config.json.
func (s *Setting) setJSON(c *Config, raw json.RawMessage) error {
	if s.shape != "" {
		if err := json.Unmarshal(raw, s.field(c)); err == nil {
			return nil
		} else if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
			return fmt.Errorf("%s has the wrong type; it must be %s", wrong.Field, s.shape)
		}
		return errors.New("it must be " + s.shape)
	}
	var text string
	quoted := json.Unmarshal(raw, &text) == nil
	switch field := s.field(c).(type) {
	case *string:
		if !quoted {
			return fmt.Errorf("%s is not a string", raw)
		}
		return s.setText(c, text)
	case *time.Duration:
		if quoted && !s.millis {
			return s.setText(c, text)
		}
	case *json.RawMessage:
		*field = raw
		return nil
	case *[]string:
		return decode(field, raw, "a list of strings")
	case *map[string]Provider:
		return decode(field, raw, `an object of providers, each like {"type": "command", "command": ["PROGRAM"]}`)
	case *map[string]string:
		return setRouting(field, raw)
	case *map[string]permission.Overrides:
		return setPermissions(field, raw)
	}
	return s.setText(c, string(raw))
}

func assign[T any](field *T, text string, parse func(string) (T, error)) error {
	value, err := parse(text)
	if err == nil {
		*field = value
	}
	return err
}

func optional[T any](parse func(string) (T, error)) func(string) (*T, error) {
	return func(text string) (*T, error) {
		value, err := parse(text)
		return &value, err
	}
}

func decode[T any](field *T, raw json.RawMessage, want string) error {
	var value T
	if json.Unmarshal(raw, &value) != nil {
		return errors.New("it must be " + want)
	}
	*field = value
	return nil
}

func (s *Setting) parseBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "1", "true", "yes", "on":
		return !s.inverted, nil
	case "0", "false", "no", "off":
		return s.inverted, nil
	}
	return false, fmt.Errorf("%s is not true, false, 1 or 0", text)
}

func (s *Setting) parseInt(text string) (int, error) {
	least := 1
	if s.zero {
		least = 0
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < least {
		return 0, fmt.Errorf("%s is not a whole number from %d up", text, least)
	}
	return n, nil
}

func (s *Setting) parseAmount(text string) (float64, error) {
	n, err := strconv.ParseFloat(text, 64)
	if err != nil || n < 0 || math.IsNaN(n) || math.IsInf(n, 0) {
		return 0, fmt.Errorf("%s is not a number from 0 up", text)
	} else if n == 0 && !s.zero {
		return 0, fmt.Errorf("%s is not a number above 0", text)
	}
	return n, nil
}

func (s *Setting) parseDuration(text string) (time.Duration, error) {
	if !s.millis {
		d, err := time.ParseDuration(text)
		if err != nil || d < 0 {
			return 0, fmt.Errorf("%s is not a duration such as 90s, 30m or 2h", text)
		}
		return d, nil
	}
	n, err := s.parseInt(text)
	d := min(time.Duration(n), math.MaxInt64/time.Millisecond) * time.Millisecond
	if s.clamp[1] > 0 {
		d = min(max(d, s.clamp[0]), s.clamp[1])
	}
	return d, err
}

// setRouting keeps the good entries even when it reports bad ones.
func setRouting(field *map[string]string, raw json.RawMessage) error {
	var entries jsonObject
	if err := decode(&entries, raw, "an object of agent types and their models"); err != nil {
		return err
	}
	*field = map[string]string{}
	var faults []error
	for _, agentType := range slices.Sorted(maps.Keys(entries)) {
		var model string
		if err := checkAgentType(agentType); err != nil {
			faults = append(faults, err)
		} else if json.Unmarshal(entries[agentType], &model) != nil || strings.TrimSpace(model) == "" {
			faults = append(faults, fmt.Errorf("%s: %s is not the name of a model", agentType, entries[agentType]))
		} else {
			(*field)[agentType] = model
		}
	}
	return errors.Join(faults...)
}

func checkAgentType(name string) error {
	if slices.Contains(definitions.AgentTypes, name) {
		return nil
	}
	return fmt.Errorf("%q is not an agent type%s", name, suggest.Hint(name, definitions.AgentTypes))
}
