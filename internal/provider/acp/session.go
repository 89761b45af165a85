package acp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/fleet/fleet/internal/provider"
)

// A session is the agent's id for a conversation, a digest of the system prompt
// that it has been given, and the totals that it will count on from.
type session struct {
	ID            sdk.SessionId
	System        string
	Input, Output int
}

func (s session) String() string {
	text, _ := json.Marshal(s)
	return string(text)
}

func parseSession(text string) (s session, err error) {
	if text != "" && (json.Unmarshal([]byte(text), &s) != nil || s.ID == "") {
		return s, fmt.Errorf("cannot continue the conversation: %q is not one of an ACP agent's", text)
	}
	return s, nil
}

// open starts the turn's session, or goes on from an earlier one: by a fork, if the agent can.
func (t *turn) open(ctx context.Context) error {
	var hello sdk.InitializeResponse
	request := sdk.InitializeRequest{ProtocolVersion: sdk.ProtocolVersionNumber, ClientInfo: &sdk.Implementation{Name: "fleet", Version: "1"}}
	if err := t.conn.Call(ctx, sdk.AgentMethodInitialize, request, &hello); err != nil {
		return err
	}
	if hello.ProtocolVersion != sdk.ProtocolVersionNumber {
		return t.unusable("speaks version %d of the protocol, not %d", hello.ProtocolVersion, sdk.ProtocolVersionNumber)
	}
	can := hello.AgentCapabilities
	servers := t.mcpServers(can.McpCapabilities)
	var params any = sdk.LoadSessionRequest{SessionId: t.session.ID, Cwd: t.req.Dir, McpServers: servers}
	var method string
	switch {
	case t.session.ID == "":
		method, params = sdk.AgentMethodSessionNew, sdk.NewSessionRequest{Cwd: t.req.Dir, McpServers: servers}
	case can.SessionCapabilities.Fork != nil:
		method = sdk.AgentMethodSessionFork
	case can.SessionCapabilities.Resume != nil:
		method = sdk.AgentMethodSessionResume
	case can.LoadSession:
		method = sdk.AgentMethodSessionLoad
	default:
		return t.unusable("cannot continue a conversation")
	}
	var opened struct {
		SessionID     sdk.SessionId
		ConfigOptions []option
	}
	if err := t.conn.Call(ctx, method, params, &opened); err != nil {
		return err
	}
	t.session.ID = cmp.Or(opened.SessionID, t.session.ID)
	t.options = opened.ConfigOptions
	if err := t.choose(ctx, sdk.SessionConfigOptionCategoryModel, "model", t.req.Model); err != nil {
		return err
	}
	// One effort serves every provider of a run, so an agent without the choice is no error.
	if t.req.Effort != "" && t.optionIndex(sdk.SessionConfigOptionCategoryThoughtLevel) < 0 {
		fmt.Fprintf(t.req.Log, "this agent has no choice of effort, so %q does not apply\n", t.req.Effort)
		return nil
	}
	return t.choose(ctx, sdk.SessionConfigOptionCategoryThoughtLevel, "effort", t.req.Effort)
}

// An option is a setting that a session offers.
type option struct {
	ID       sdk.SessionConfigId
	Category sdk.SessionConfigOptionCategory
}

func (t *turn) optionIndex(category sdk.SessionConfigOptionCategory) int {
	return slices.IndexFunc(t.options, func(o option) bool { return o.Category == category })
}

func (t *turn) choose(ctx context.Context, category sdk.SessionConfigOptionCategory, what, value string) error {
	if value == "" {
		return nil
	}
	i := t.optionIndex(category)
	if i < 0 {
		return t.unusable("has no choice of %s: leave out %q", what, value)
	}
	choice := sdk.SetSessionConfigOptionValueId{SessionId: t.session.ID, ConfigId: t.options[i].ID, Value: sdk.SessionConfigValueId(value)}
	var now struct{ ConfigOptions []option } // one choice can change the others
	err := t.conn.Call(ctx, sdk.AgentMethodSessionSetConfigOption, choice, &now)
	t.options = now.ConfigOptions
	return err
}

func (t *turn) mcpServers(can sdk.McpCapabilities) []sdk.McpServer {
	servers := []sdk.McpServer{}
	for _, s := range t.req.Servers {
		env, headers := []sdk.EnvVariable{}, []sdk.HttpHeader{}
		for _, name := range slices.Sorted(maps.Keys(s.Env)) {
			env = append(env, sdk.EnvVariable{Name: name, Value: s.Env[name]})
		}
		for _, name := range slices.Sorted(maps.Keys(s.Headers)) {
			headers = append(headers, sdk.HttpHeader{Name: name, Value: s.Headers[name]})
		}
		switch {
		case s.Transport == "stdio":
			servers = append(servers, sdk.McpServer{Stdio: &sdk.McpServerStdio{Name: s.Name, Command: s.Command, Args: s.Args, Env: env}})
		case s.Transport == "sse" && can.Sse:
			servers = append(servers, sdk.McpServer{Sse: &sdk.McpServerSseInline{Name: s.Name, Url: s.URL, Headers: headers}})
		case s.Transport == "streamable-http" && can.Http:
			servers = append(servers, sdk.McpServer{Http: &sdk.McpServerHttpInline{Name: s.Name, Url: s.URL, Headers: headers}})
		default:
			t.report.ServerFailed(s.Name, fmt.Sprintf("%s has no %s transport", t.name, s.Transport))
		}
	}
	return servers
}

func (a agent) unusable(format string, args ...any) error {
	return &provider.Error{Class: provider.Unusable, Message: a.name + " " + fmt.Sprintf(format, args...)}
}
