// Package mcpserve lets a coding agent use fleet through MCP. Each tool is a command line in which
// the agent's words are only ever operands, so it can neither pass a flag nor choose the command.
package mcpserve

import (
	"context"
	"io"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/fleet/fleet/bundled"
	"github.com/fleet/fleet/internal/coordinator/toolserver"
	"github.com/fleet/fleet/internal/launch"
	"github.com/fleet/fleet/internal/runs"
)

const instructions = `fleet runs workflows of coding agents, commands and gates in this project. Call guide before you write one.
Only the user can trust a project's definitions (fleet allow) or answer a waiting run (fleet approve, fleet reject): ask them, and never run those commands yourself.`

// A Server serves one project.
type Server struct {
	Host *runs.Host
	// Flags are the user's own, which every command gets.
	Flags []string
}

// Serve answers one client, until it leaves or ctx ends. Runs go on without it.
func (s *Server) Serve(ctx context.Context, in io.ReadCloser, out io.WriteCloser) error {
	server := mcp.NewServer(&mcp.Implementation{Name: "fleet", Version: "1"}, &mcp.ServerOptions{Instructions: instructions})
	for _, add := range []toolserver.Tool{
		toolserver.New("guide", "How to write, check, test and run fleet workflows.", func(context.Context, struct{}) (string, error) { return bundled.Guide() }),
		toolserver.New("list", "List the workflows, or another kind of definition, and whether each is trusted.", s.list),
		toolserver.New("explain", "Show a workflow's params, stages, prompts, permissions and worst case.", s.explain),
		toolserver.New("check", "List the faults in definitions; [] means none. Runs nothing.", s.check),
		toolserver.New("test", "Run workflows' tests, with stubs in place of agents and commands.", s.test),
		toolserver.New("run", "Start a workflow by its name, and wait a while for it. It goes on in the background.", s.run),
		toolserver.New("watch", "Wait for a run to stop, and say how it stands.", s.watch),
		toolserver.New("logs", "The end of what a run's commands and agents printed.", s.logs),
		toolserver.New("runs", "List this project's latest runs.", s.runs),
		toolserver.New("cancel", "End a run that was started with the tool run.", s.cancel),
	} {
		add(server)
	}
	server.AddReceivingMiddleware(endingWith(ctx))
	return server.Run(ctx, &mcp.IOTransport{Reader: in, Writer: out})
}

// endingWith cuts short the calls under way when ctx ends, as the server waits for them before it stops.
func endingWith(ctx context.Context) mcp.Middleware {
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(call context.Context, method string, request mcp.Request) (mcp.Result, error) {
			call, cancel := context.WithCancel(call)
			defer cancel()
			defer context.AfterFunc(ctx, cancel)()
			return next(call, method, request)
		}
	}
}

func (s *Server) call(words ...string) launch.Call {
	return launch.Call{Dir: s.Host.Dir, Env: s.Host.Env, Words: slices.Concat(s.Flags, words)}
}
