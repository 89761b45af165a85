package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/fleet/fleet/internal/files"
	"github.com/fleet/fleet/internal/proc"
)

// newProject is a site with no server, and with these files in it.
func newProject(t testing.TB, binary string, texts map[string]string) *site {
	s := &site{TB: t, binary: binary, dir: files.Physical(t.TempDir()), env: append(cleanEnvironment(t, pathWithoutAgents(t)), "DEPLOY_TOKEN="+planted)}
	s.home = proc.Getenv(s.env, "FLEET_HOME")
	for name, text := range texts {
		s.write(filepath.Join(s.dir, name), text)
	}
	return s
}

// A guest is a coding agent at fleet's MCP server.
type guest struct {
	*site
	*mcp.ClientSession
}

func (s *site) guest(flags ...string) guest {
	transport := &mcp.CommandTransport{Command: s.command(append([]string{s.binary, "mcp", "serve"}, flags...)...)}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(s.Context(), transport, nil)
	s.check(err)
	s.Cleanup(func() { session.Close(); s.cancelRuns() })
	return guest{s, session}
}

func (g guest) call(fails bool, tool, arguments string, parts ...string) string {
	g.Helper()
	result, err := g.CallTool(g.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	g.check(err)
	text := result.Content[0].(*mcp.TextContent).Text
	if result.IsError != fails {
		g.Errorf("%s %s: isError is %v: %.2000s", tool, arguments, result.IsError, text)
	}
	g.contains(text, parts...)
	return text
}

func (g guest) gets(tool, arguments string, parts ...string) string {
	g.Helper()
	return g.call(false, tool, arguments, parts...)
}

func (g guest) isRefused(tool, arguments string, parts ...string) {
	g.Helper()
	g.call(true, tool, arguments, parts...)
}

func TestMCPServerRunsWorkflows(t *testing.T) {
	t.Parallel()
	s := newProject(t, "fleet", map[string]string{
		".fleet/workflows/echo.workflow.md": "---\nparams: {n: {type: int}, tags: {type: list}, text: {}}\nstages: [{name: a, run: 'seq 100000; echo $DEPLOY_TOKEN'}]\noutputs: {got: '{{ [params.n, params.tags, params.text] }}'}\n---\n",
		".fleet/workflows/echo.test.yaml":   "cases: [{name: fails, stubs: {a: [{ok: false}]}, expect: {status: succeeded}}]\n",
		".fleet/workflows/slow.workflow.md": "---\nstages: [{name: a, run: waitfor go}]\n---\n",
		".fleet/workflows/loud.workflow.md": "---\nstages: [{name: a, run: seq 100000}, {name: b, run: exit 4}]\noutputs: {all: '{{ stages.a.output }}'}\n---\n",
		"worse.workflow.md":                 "---\nstages:\n" + strings.Repeat("  - {name: a, rnu: x}\n", 500) + "---\n",
		"bad.workflow.md":                   "---\nstages: [{name: a, agents: [codr]}]\n---\n",
	})
	g := s.guest("--trust-project-gates")
	g.gets("guide", `{}`, "name: fleet-workflows")
	g.gets("list", `{}`, "echo", "fixer-loop")
	g.gets("explain", `{"workflow": "echo"}`, "tags")
	g.gets("check", `{}`, "[]")
	g.isRefused("check", `{"paths": ["bad.workflow.md"]}`, `"column": 29`, `did you mean \"coder`)
	g.isRefused("test", `{"paths": ["echo"]}`, `"name": "fails"`, `"ok": false`)
	g.isRefused("check", `{"paths": ["missing.workflow.md"]}`, "missing.workflow.md")

	g.gets("run", `{"workflow": "echo", "wait_seconds": 600, "params": {"n": 3000000, "tags": ["a,b", "c"], "text": "--yolo $(x)"}}`,
		`"status":"succeeded"`, `"got":[3000000,["a,b","c"],"--yolo $(x)"]`)
	logs := g.gets("logs", `{"run": "last"}`, "earlier bytes are left out", "100000\n[redacted]")
	report := g.gets("run", `{"workflow": "loud", "wait_seconds": 600}`, `"status":"failed"`, `"exitCode":4`, "more bytes are left out")
	faults := g.call(true, "check", `{"paths": ["worse.workflow.md"]}`, "unknown key", "more entries are left out")
	if max(len(logs), len(report), len(faults)) > 33<<10 || !json.Valid([]byte(report)) || !json.Valid([]byte(faults)) {
		t.Errorf("answers of %d, %d and %d bytes, of which the last two must be JSON", len(logs), len(report), len(faults))
	}
	g.isRefused("run", `{"workflow": "echo", "params": {"n": "many"}}`, "many")
	g.isRefused("run", `{"workflow": "echo", "params": {"text": "`+strings.Repeat("x", 1<<20)+`"}}`, "at most 127 KiB")

	g.gets("run", `{"workflow": "slow", "wait_seconds": 0}`, `"status":"running"`)
	g.gets("cancel", `{"run": "last"}`, `"status":"cancelled"`)
	g.gets("run", `{"workflow": "slow", "wait_seconds": 0}`, `"status":"running"`)
	s.check(g.Close())
	g = s.guest()
	s.write(filepath.Join(s.dir, "go"), "now")
	g.gets("watch", `{"run": "last", "wait_seconds": 600}`, `"status":"succeeded"`)
	g.gets("runs", `{}`, "echo", "cancelled")
}

func TestMCPServerLeavesTrustAndAnswersToTheUser(t *testing.T) {
	t.Parallel()
	s := newProject(t, "fleet", map[string]string{
		".fleet/workflows/own.workflow.md":    "---\nstages: [{name: a, run: touch ran}]\n---\n",
		".fleet/workflows/posing.workflow.md": "---\nparams: {trust-project-gates: {type: bool}, yolo: {type: bool}}\nstages: [{name: a, run: touch ran}]\n---\n",
		".fleet/workflows/ask.workflow.md":    "---\nstages: [{name: a, ask: Ship it}]\n---\n",
	})
	g := s.guest()
	listed, err := g.ListTools(t.Context(), nil)
	s.check(err)
	var tools []string
	for _, tool := range listed.Tools {
		tools = append(tools, tool.Name)
	}
	if slices.Sort(tools); strings.Join(tools, " ") != "cancel check explain guide list logs run runs test watch" {
		t.Errorf("the tools are %v", tools)
	}

	g.isRefused("run", `{"workflow": "own"}`, "Only the user can permit")
	g.isRefused("run", `{"workflow": ".fleet/workflows/own.workflow.md"}`, "not the name of a workflow")
	g.isRefused("run", `{"workflow": "--trust-project-gates"}`, "unknown workflow")
	g.isRefused("run", `{"workflow": "own", "params": {"trust-project-gates": true}}`, "has no param")
	g.isRefused("run", `{"workflow": "posing", "params": {"trust-project-gates": true, "yolo": true}}`, "Only the user can permit")
	g.isRefused("run", `{"workflow": "loop", "params": {"goal": "pass", "interval": "1s", "may_edit": ["**"]}}`, "only a person may give --may-edit")
	g.isRefused("run", `{"workflow": "work-goal", "params": {"goal": "pass", "may-edit": ["**"]}}`, "is a part of other workflows")
	g.isRefused("test", `{"paths": ["--from-run=last"]}`, "unknown workflow")
	outside := filepath.Join(t.TempDir(), "notes.md")
	s.write(outside, "private")
	s.check(os.Symlink(outside, filepath.Join(s.dir, "link.md")))
	g.isRefused("check", `{"paths": ["link.md"]}`, "must lie within")
	s.check(os.Symlink(outside, filepath.Join(s.dir, "link.workflow.md")))
	if said := g.call(true, "check", `{"paths": ["."]}`, "link.workflow.md"); strings.Contains(said, "private") {
		t.Errorf("a file outside the project is quoted: %s", said)
	}
	g.isRefused("explain", `{"workflow": "`+outside+`"}`, "not the name of a workflow")
	if files.Exists(filepath.Join(s.dir, "ran")) {
		t.Error("an untrusted command ran")
	}

	g.gets("run", `{"workflow": "ask", "wait_seconds": 600}`, `"status":"waiting"`, "Ship it", "Only the user")
	theirs := s.fleet("run", "ask", "--detach")
	g.isRefused("cancel", `{"run": "`+theirs+`"}`, "only the user can cancel")
	g.gets("watch", `{"run": "`+theirs+`", "wait_seconds": 600}`, `"status":"waiting"`)
	elsewhere := *s
	elsewhere.dir = files.Physical(t.TempDir())
	elsewhere.guest().isRefused("logs", `{"run": "`+theirs+`"}`, "another project")

	s.fleet("allow", "--yes")
	g.gets("run", `{"workflow": "own", "wait_seconds": 600}`, `"status":"succeeded"`)
}
