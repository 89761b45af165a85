package mcp

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

// Add returns a value of "mcpServers" with one more entry, in the form that it had.
func Add(servers json.RawMessage, e Entry) (json.RawMessage, error) {
	if err := e.settle(); err != nil {
		return nil, fmt.Errorf("the server %q: %w", e.Name, err)
	}
	l, err := parseListing(servers)
	if err != nil {
		return nil, err
	}
	name := e.Name
	if l.remove(name) {
		return nil, fmt.Errorf("there is already a server %q; remove it first", name)
	}
	if l.named == nil {
		l.list = append(l.list, encode(e))
	} else {
		e.Name = ""
		l.named[name] = encode(e)
	}
	return l.encode(), nil
}

// Remove returns a value of "mcpServers" without a server.
func Remove(servers json.RawMessage, name string) (json.RawMessage, error) {
	l, err := parseListing(servers)
	if err == nil && !l.remove(name) {
		err = fmt.Errorf("config.json has no server %q", name)
	}
	return l.encode(), err
}

func (l *listing) remove(name string) (found bool) {
	before := len(l.list) + len(l.named)
	maps.DeleteFunc(l.named, func(key string, _ json.RawMessage) bool { return plainName(key) == name })
	l.list = slices.DeleteFunc(l.list, func(item json.RawMessage) bool {
		e, _ := parseEntry("", item) // a broken entry can be removed too
		return e.Name == name
	})
	return len(l.list)+len(l.named) < before
}

func (l listing) encode() json.RawMessage {
	if l.named == nil {
		return encode(l.list)
	}
	return encode(l.named)
}

// encode is given only strings and parsed JSON, which cannot fail. It leaves the & of a URL readable.
func encode(v any) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v)
	return out.Bytes()
}
