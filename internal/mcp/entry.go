package mcp

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fleet/fleet/internal/suggest"
)

// The transports that a server may have.
const (
	Stdio = "stdio"
	SSE   = "sse"
	HTTP  = "streamable-http"
)

// An Entry is a server as a file describes it, with its variables unexpanded.
type Entry struct {
	Name        string   `json:"name,omitempty"`
	Transport   string   `json:"transport,omitempty"`
	Command     string   `json:"command,omitempty"`
	Args        []string `json:"args,omitempty"`
	Env         Values   `json:"env,omitempty"`
	EnvFile     string   `json:"envFile,omitempty"`
	Cwd         string   `json:"cwd,omitempty"`
	URL         string   `json:"url,omitempty"`
	Headers     Values   `json:"headers,omitempty"`
	Description string   `json:"description,omitempty"`
	Disabled    bool     `json:"disabled,omitempty"`
}

var entryKeys = []string{"name", "transport", "type", "command", "args", "env", "envFile", "cwd", "url", "headers", "description", "disabled", "enabled"}

// Values are variables or headers. A file may give one as a number or a bool, or leave it out with null.
type Values map[string]string

// UnmarshalJSON implements json.Unmarshaler.
func (v *Values) UnmarshalJSON(data []byte) error {
	var raw map[string]json.RawMessage
	if json.Unmarshal(data, &raw) != nil {
		return errors.New(`"env" and "headers" must be objects`)
	}
	*v = Values{}
	for name, value := range raw {
		text := string(value)
		switch value[0] {
		case 'n':
			continue
		case '{', '[':
			return fmt.Errorf("the value of %q must be text", name)
		case '"':
			_ = json.Unmarshal(value, &text) // it has been parsed
		}
		(*v)[name] = text
	}
	return nil
}

// parseEntry reads an entry under a name or, given none, an item of fleet's own
// list, where an unknown key is an error. With an error it returns what it could read.
func parseEntry(name string, raw json.RawMessage) (Entry, error) {
	var keys map[string]json.RawMessage
	if json.Unmarshal(raw, &keys) != nil {
		return Entry{Name: plainName(name)}, errors.New("it must be an object")
	}
	var read struct {
		Entry
		Type           string
		Enabled        *bool
		Tools          []string
		SandboxEnabled bool
	}
	err := json.Unmarshal(raw, &read)
	e := read.Entry
	e.Name = cmp.Or(plainName(name), e.Name)
	e.Transport = cmp.Or(e.Transport, read.Type)
	e.Disabled = e.Disabled || read.Enabled != nil && !*read.Enabled
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return e, fmt.Errorf("%q has a value of the wrong type (%s)", strings.TrimPrefix(wrong.Field, "Entry."), wrong.Value)
	} else if err != nil {
		return e, err
	}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if name == "" && !slices.Contains(entryKeys, key) && !strings.HasPrefix(key, "x-") {
			return e, fmt.Errorf("unknown key %q%s", key, suggest.Hint(key, entryKeys))
		}
	}
	// To ignore these would give agents more than the file's author meant.
	if err = e.settle(); read.Tools != nil && !slices.Contains(read.Tools, "*") {
		err = errors.New(`fleet cannot hold it to its list of "tools"`)
	} else if read.SandboxEnabled {
		err = errors.New("it asks for VS Code's sandbox")
	}
	return e, err
}

// settle gives the transport the name that fleet has for it, and checks that the rest suits it.
func (e *Entry) settle() error {
	switch address, _, _ := strings.Cut(e.URL, "?"); {
	case e.Transport == "local", e.Transport == "" && e.URL == "":
		e.Transport = Stdio
	case e.Transport == "" && strings.HasSuffix(address, "/sse"):
		e.Transport = SSE
	case e.Transport == "http", e.Transport == "":
		e.Transport = HTTP
	}
	switch local := e.Transport == Stdio; {
	case e.Name == "" || e.Name != plainName(e.Name):
		return errors.New("it needs a name made of letters, digits, - and _")
	case !local && e.Transport != SSE && e.Transport != HTTP:
		return fmt.Errorf("the transport must be %s, %s or %s, not %q", Stdio, SSE, HTTP, e.Transport)
	case local && (e.Command == "" || e.URL != "" || len(e.Headers) > 0):
		return errors.New("a stdio server has a command, and no URL or headers")
	case !local && (e.URL == "" || e.Command != "" || len(e.Args)+len(e.Env) > 0):
		return fmt.Errorf("a %s server has a URL, and no command, args or env", e.Transport)
	case !local && !strings.HasPrefix(e.URL, "${"):
		return checkScheme(e.URL)
	}
	return nil
}

func checkScheme(address string) error {
	if !IsURL(address) {
		return errors.New("its URL must begin with http:// or https://")
	}
	return nil
}

// IsURL reports whether a word is the address of a remote server.
func IsURL(word string) bool {
	return strings.HasPrefix(word, "http://") || strings.HasPrefix(word, "https://")
}

// plainName replaces what some provider would refuse in the name of a tool.
func plainName(name string) string {
	return strings.Map(func(c rune) rune {
		if 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '-' {
			return c
		}
		return '_'
	}, name)
}
