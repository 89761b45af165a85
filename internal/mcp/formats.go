package mcp

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"

	"github.com/fleet/fleet/definitions"
)

// A listing is the value of "mcpServers": a list of entries, or an object of them by name.
type listing struct {
	list  []json.RawMessage
	named map[string]json.RawMessage // nil for a list
}

func parseListing(raw json.RawMessage) (l listing, err error) {
	if raw != nil && json.Unmarshal(raw, &l.list) != nil && json.Unmarshal(raw, &l.named) != nil {
		return listing{}, errors.New("the servers must be a list, or an object of them by name")
	}
	return l, nil
}

func parseServers(raw json.RawMessage) (servers []*Server, err error) {
	l, err := parseListing(raw)
	for _, item := range l.list {
		servers = append(servers, newServer(parseEntry("", item)))
	}
	for _, name := range slices.Sorted(maps.Keys(l.named)) {
		servers = append(servers, newServer(parseEntry(name, l.named[name])))
	}
	return servers, err
}

// parseFile reads a project's file in the format of the tool that it belongs to.
func parseFile(f *definitions.File) (servers []*Server, err error) {
	switch {
	case f.Warnings() != nil:
		return nil, f.Warnings()
	case strings.TrimSpace(f.Text) == "":
	case strings.HasSuffix(f.Name, ".toml"):
		servers, err = parseAgency(f.Text)
	default:
		servers, err = parseJSON(f.Text)
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", f.Path, err)
	}
	return servers, err
}

// parseJSON allows comments and trailing commas. VS Code says "servers" where the others say "mcpServers".
func parseJSON(text string) ([]*Server, error) {
	standard, err := hujson.Standardize([]byte(text + "\n")) // a comment must end its line
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	var file struct{ MCPServers, Servers json.RawMessage }
	if json.Unmarshal(standard, &file) != nil {
		return nil, errors.New("it must hold a JSON object")
	}
	if file.MCPServers == nil {
		return parseServers(file.Servers)
	}
	return parseServers(file.MCPServers)
}

func parseAgency(text string) ([]*Server, error) {
	var file struct {
		MCPs struct{ Servers, Builtins map[string]any }
	}
	err := toml.Unmarshal([]byte(text), &file)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := syntax.Position()
		err = fmt.Errorf("line %d, column %d: %w", line, column, err)
	}
	if err != nil {
		return nil, err
	}
	raw, err := json.Marshal(file.MCPs.Servers)
	if err != nil {
		return nil, err
	}
	servers, err := parseServers(raw)
	for _, name := range slices.Sorted(maps.Keys(file.MCPs.Builtins)) {
		servers = append(servers, newServer(Entry{Name: plainName(name)}, errors.New("it is built into Agency, which alone can run it")))
	}
	return servers, err
}
