package cli

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/fleet/fleet/internal/mcp"
	"github.com/fleet/fleet/internal/redact"
	"github.com/fleet/fleet/internal/runs"
)

type mcpCmd struct {
	List   mcpListCmd   `cmd:"" default:"1" help:"List your MCP servers and the project's."`
	Add    mcpAddCmd    `cmd:"" help:"Add an MCP server: fleet mcp add NAME URL, or NAME -- COMMAND [ARGS]."`
	Remove mcpRemoveCmd `cmd:"" help:"Remove one of your MCP servers."`
	Status mcpStatusCmd `cmd:"" help:"Connect to the MCP servers, and list their tools."`
	Serve  mcpServeCmd  `cmd:"" help:"Be an MCP server on stdin and stdout, through which a coding agent uses fleet."`
	Start  mcpStartCmd  `cmd:"" hidden:""`
}

// serverJSON gives only the names of variables and headers.
type serverJSON struct {
	Name        string    `json:"name"`
	Transport   string    `json:"transport"`
	Target      string    `json:"target"`
	Env         []string  `json:"env,omitempty"`
	Headers     []string  `json:"headers,omitempty"`
	Description string    `json:"description"`
	Source      string    `json:"source"`
	Trusted     bool      `json:"trusted"`
	State       mcp.State `json:"state"`
	Problem     string    `json:"problem,omitempty"`
	Tools       []string  `json:"tools,omitzero"`
}

func (a *app) servers() *mcp.Set { return a.host.Servers(a.host.Config, a.host.Workspace()) }

func (a *app) describeServers(servers []*mcp.Server) []serverJSON {
	list := []serverJSON{}
	for _, s := range servers {
		list = append(list, serverJSON{
			s.Name, s.Transport, s.Target(a.host.Redactor), slices.Sorted(maps.Keys(s.Env)), slices.Sorted(maps.Keys(s.Headers)),
			s.Description, s.Source, s.Trusted, s.State, s.Problem, nil,
		})
	}
	return list
}

// printServers prints a table whose last column is the command's own, and then what is amiss.
func (a *app) printServers(set *mcp.Set, list []serverJSON, heading string, cell func(serverJSON) string) error {
	defer func() {
		for _, note := range set.Notes() {
			a.notef("%s", note)
		}
	}()
	if a.wantsJSON() {
		return a.printJSON(list)
	} else if len(list) == 0 {
		a.notef("there are no MCP servers; `fleet mcp add` adds one")
		return nil
	}
	t := newTable(a.stdout)
	t.row("NAME", "STATE", "TRANSPORT", "SOURCE", heading)
	for _, s := range list {
		t.row(s.Name, s.State, s.Transport, strings.TrimPrefix(s.Source, a.host.Config.Home+"/"), cell(s))
	}
	t.flush()
	for _, s := range list {
		if s.State == mcp.Invalid || s.State == mcp.Failed {
			a.notef("%s: %s", s.Name, s.Problem)
		}
	}
	return nil
}

type mcpListCmd struct{}

func (mcpListCmd) Run(a *app) error {
	set := a.servers()
	return a.printServers(set, a.describeServers(set.Servers), "TARGET", func(s serverJSON) string { return s.Target })
}

type mcpStatusCmd struct {
	Names   []string      `arg:"" optional:"" name:"name" help:"The servers to try. By default all."`
	Timeout time.Duration `default:"30s" help:"How long each may take to answer."`
}

func (c *mcpStatusCmd) Run(a *app) error {
	if c.Timeout <= 0 {
		return usagef("--timeout must be more than 0")
	}
	set := a.servers()
	var servers []*mcp.Server
	for _, name := range c.Names {
		s, err := set.Find(name)
		if err != nil {
			return runs.Usage(err)
		}
		servers = append(servers, s)
	}
	if servers == nil {
		servers = set.Servers
	}
	list, healthy := a.describeServers(servers), set.Warnings == nil
	prober := mcp.Prober{Dir: a.host.Workspace(), Env: redact.Withhold(a.host.Env), Timeout: c.Timeout, Redactor: a.host.Redactor}
	for i, status := range prober.Probe(a.ctx, servers) {
		list[i].State, list[i].Problem, list[i].Tools = status.State, status.Problem, append([]string{}, status.Tools...)
		if status.State == mcp.Failed || status.State == mcp.Invalid || c.Names != nil && status.State != mcp.Connected {
			healthy = false
		}
	}
	if a.ctx.Err() != nil {
		return a.ctx.Err()
	}
	err := a.printServers(set, list, "TOOLS", func(s serverJSON) string { return cmp.Or(strings.Join(s.Tools, ", "), "-") })
	if err == nil && !healthy {
		return exitFailed
	}
	return err
}
