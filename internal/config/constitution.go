package config

import (
	"encoding/json"
	"strings"
)

// A Constitution is the operator's rules, as they are written. Package policy gives them their meaning.
type Constitution struct {
	Enabled  bool   `json:"enabled"`
	Required bool   `json:"required"`
	Title    string `json:"title,omitempty"`
	Prefix   string `json:"prefix,omitempty"`
	Mode     string `json:"mode,omitempty"`
	Agents   Texts  `json:"agents,omitempty"`
	ApplyTo  Texts  `json:"applyTo,omitempty"`
	Rules    Texts  `json:"rules,omitempty"`
}

// Texts is a list of strings, or one alone. Blank ones are left out.
type Texts []string

// UnmarshalJSON implements json.Unmarshaler.
func (t *Texts) UnmarshalJSON(data []byte) error {
	list := make([]string, 1)
	if json.Unmarshal(data, &list[0]) != nil {
		if err := json.Unmarshal(data, &list); err != nil {
			return err
		}
	}
	*t = nil
	for _, text := range list {
		if text = strings.TrimSpace(text); text != "" {
			*t = append(*t, text)
		}
	}
	return nil
}
