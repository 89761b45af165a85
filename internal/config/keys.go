package config

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/fleet/fleet/internal/permission"
	"github.com/fleet/fleet/internal/suggest"
)

// A KeyError is a key or a value that config.json cannot take. The file is unchanged.
type KeyError struct{ error }

// Keys lists the keys of config.json.
func Keys() (keys []string) {
	for _, s := range Settings {
		if s.Key != "" {
			keys = append(keys, s.Key)
		}
	}
	return keys
}

// findKey returns a key's setting, and the rest of the key if it leads into an object of the user's own.
func findKey(key string) (_ *Setting, inner []string, _ error) {
	for i := range Settings {
		s := &Settings[i]
		if s.Key != "" && s.Key == key {
			return s, nil, nil
		}
		switch s.field(&Config{}).(type) {
		case *map[string]string, *map[string]Provider, *map[string]permission.Overrides, *Agent, *Constitution:
			if rest, ok := strings.CutPrefix(key, s.Key+"."); ok {
				return s, strings.Split(rest, "."), nil
			}
		}
	}
	if why := absentKey(key); why != "" {
		return nil, nil, KeyError{fmt.Errorf("%s is not supported: %s", key, why)}
	}
	return nil, nil, KeyError{fmt.Errorf("unknown key %q%s", key, suggest.Hint(key, Keys()))}
}

// Set writes a value, given as on the command line, to a key of config.json.
// Lists and objects are given as JSON.
func Set(home, key, text string) error {
	s, inner, err := findKey(key)
	if err != nil {
		return err
	}
	value, err := s.encode(text, inner)
	if err != nil {
		return KeyError{fmt.Errorf("%s: %w", s.Key, err)}
	}
	return Update(home, key, func(json.RawMessage) (json.RawMessage, error) { return value, nil })
}

// encode returns the JSON for a text, if the setting can take it.
func (s *Setting) encode(text string, inner []string) (json.RawMessage, error) {
	var scratch Config
	value := json.RawMessage(text)
	switch s.field(&scratch).(type) {
	case *map[string]string, *map[string]Provider, *map[string]permission.Overrides, *[]string, *json.RawMessage,
		*Agent, *Constitution, *[]Agent, *[]Endpoint, *[]Repo, *[]Runtime:
		if !json.Valid(value) {
			value, _ = json.Marshal(text) // a string always can be
		}
	default:
		if err := s.setText(&scratch, text); err != nil {
			return nil, err
		}
		return json.Marshal(s.value(&scratch))
	}
	alone, _ := edit(nil, inner, func(json.RawMessage) (json.RawMessage, error) { return value, nil })
	return value, s.setJSON(&scratch, alone)
}

// Unset removes a key from config.json. It need not be one that fleet reads, if the file has it.
func Unset(home, key string) error {
	return Update(home, key, func(old json.RawMessage) (json.RawMessage, error) {
		if _, _, err := findKey(key); old == nil {
			return nil, err
		}
		return nil, nil
	})
}
