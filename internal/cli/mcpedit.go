package cli

import (
	"encoding/json"
	"strings"

	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/mcp"
	"github.com/fleet/fleet/internal/runs"
)

type mcpAddCmd struct {
	Name        string   `arg:"" help:"What roles and crews call it."`
	Target      []string `arg:"" sep:"none" help:"Its URL, or after -- its command and arguments."`
	Transport   string   `help:"stdio, sse or streamable-http. By default, what suits the target."`
	Env         []string `sep:"none" placeholder:"NAME=VALUE" help:"A variable for its command."`
	Header      []string `sep:"none" placeholder:"'NAME: VALUE'" help:"A header for its URL."`
	Description string   `help:"What it is for."`
}

func (c *mcpAddCmd) Run(a *app) (err error) {
	e := mcp.Entry{Name: c.Name, Transport: c.Transport, Command: c.Target[0], Args: c.Target[1:], Description: c.Description}
	if mcp.IsURL(e.Command) || c.Transport != "" && c.Transport != mcp.Stdio {
		e.URL, e.Command = e.Command, ""
	}
	if e.Env, err = namedValues("--env", "=", c.Env); err != nil {
		return err
	}
	if e.Headers, err = namedValues("--header", ":", c.Header); err != nil {
		return err
	}
	return a.editServers("added", c.Name, func(old json.RawMessage) (json.RawMessage, error) { return mcp.Add(old, e) })
}

// namedValues never quotes a bad pair, which may be a secret.
func namedValues(flag, separator string, pairs []string) (mcp.Values, error) {
	values := mcp.Values{}
	for _, pair := range pairs {
		name, value, ok := strings.Cut(pair, separator)
		if !ok || name == "" || strings.Contains(name, " ") {
			return nil, usagef("%s takes NAME%sVALUE", flag, separator)
		}
		values[name] = strings.TrimLeft(value, " ")
	}
	return values, nil
}

type mcpRemoveCmd struct {
	Name string `arg:"" help:"The server's name."`
}

func (c *mcpRemoveCmd) Run(a *app) error {
	if s, err := a.servers().Find(c.Name); err != nil {
		return runs.Usage(err)
	} else if s.Source != config.Path(a.host.Config.Home) {
		return usagef("the server %q is the project's; edit %s to remove it", c.Name, s.Source)
	}
	return a.editServers("removed", c.Name, func(old json.RawMessage) (json.RawMessage, error) { return mcp.Remove(old, c.Name) })
}

func (a *app) editServers(done, name string, edit func(json.RawMessage) (json.RawMessage, error)) error {
	home := a.host.Config.Home
	err := config.Update(home, "mcpServers", func(old json.RawMessage) (json.RawMessage, error) {
		edited, err := edit(old)
		return edited, runs.Usage(err)
	})
	if err != nil {
		return err
	} else if a.wantsJSON() {
		return a.printJSON(map[string]string{done: name, "source": config.Path(home)})
	}
	a.printf("%s the MCP server %q (%s)", done, name, config.Path(home))
	return nil
}
