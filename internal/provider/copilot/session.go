package copilot

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"reflect"

	sdk "github.com/github/copilot-sdk/go"
	"github.com/github/copilot-sdk/go/rpc"

	"github.com/fleet/fleet/internal/proc"
	"github.com/fleet/fleet/internal/provider"
)

// open starts a conversation, or forks the request's so that it stays as it is.
func (t *turn) open(ctx context.Context, conn *connection) (*sdk.Session, error) {
	config, err := t.config()
	if err != nil {
		return nil, err
	}
	if t.req.Session == "" {
		return conn.CreateSession(ctx, forCreate(config))
	}
	fork, err := conn.RPC.Sessions.Fork(ctx, &rpc.SessionsForkRequest{SessionID: t.req.Session})
	if err != nil {
		return nil, fmt.Errorf("cannot continue the conversation: %w", err)
	}
	return conn.ResumeSession(ctx, fork.SessionID, config)
}

// config is given on every turn, as a resumed session remembers none of it.
func (t *turn) config() (*sdk.ResumeSessionConfig, error) {
	dir, err := filepath.Abs(t.req.Dir)
	no, yes := sdk.Bool(false), sdk.Bool(true)
	config := &sdk.ResumeSessionConfig{
		ClientName: "fleet", Model: cmp.Or(t.req.Model, proc.Getenv(t.req.Env, "COPILOT_MODEL")), Provider: customProvider(t.req.Env),
		ReasoningEffort: t.req.Effort, WorkingDirectory: dir, Streaming: yes,
		SystemMessage:  &sdk.SystemMessageConfig{Mode: "append", Content: t.req.SystemPrompt()},
		AvailableTools: offeredTools(t.req), MCPServers: serverConfigs(t.req.Servers),
		OnEvent: t.note, Hooks: &sdk.SessionHooks{OnPreToolUse: t.beforeTool}, OnPermissionRequest: t.refuse,

		// A repository could otherwise run hooks and servers, or give instructions.
		EnableFileHooks: no, EnableConfigDiscovery: no, EnableSkills: no, EnableHostGitOperations: no,
		SkipCustomInstructions: yes, EnableOnDemandInstructionDiscovery: no,
		// These would carry one run's words into another.
		EnableSessionStore: no, Memory: &sdk.MemoryConfiguration{Enabled: false},
	}
	if t.req.LongContext {
		config.ContextTier = sdk.ContextTierLongContext
	}
	return config, err
}

// forCreate copies every field that is set into the SDK's twin type, so that the two cannot differ.
func forCreate(config *sdk.ResumeSessionConfig) *sdk.SessionConfig {
	twin := new(sdk.SessionConfig)
	for field, value := range reflect.ValueOf(config).Elem().Fields() {
		if !value.IsZero() {
			reflect.ValueOf(twin).Elem().FieldByName(field.Name).Set(value)
		}
	}
	return twin
}

// customProvider returns the model service that env names in place of GitHub's,
// or nil. The CLI does not read these variables when it runs as a server.
func customProvider(env []string) *sdk.ProviderConfig {
	get := func(name string) string { return proc.Getenv(env, "COPILOT_PROVIDER_"+name) }
	if get("BASE_URL") == "" {
		return nil
	}
	return &sdk.ProviderConfig{
		BaseURL: get("BASE_URL"), Type: get("TYPE"), WireAPI: get("WIRE_API"), APIKey: get("API_KEY"), BearerToken: get("BEARER_TOKEN"),
		ModelID: get("MODEL_ID"), WireModel: get("WIRE_MODEL"),
	}
}

func serverConfigs(servers []provider.MCPServer) map[string]sdk.MCPServerConfig {
	configs, all := map[string]sdk.MCPServerConfig{}, []string{"*"}
	for _, s := range servers {
		remote := sdk.MCPHTTPServerConfig{Tools: all, URL: s.URL, Headers: s.Headers}
		switch s.Transport {
		case "stdio":
			configs[s.Name] = sdk.MCPStdioServerConfig{Tools: all, Command: s.Command, Args: s.Args, Env: s.Env}
		case "sse":
			configs[s.Name] = sseServer{remote}
		default:
			configs[s.Name] = remote
		}
	}
	return configs
}

// An sseServer has the transport that the CLI knows and the SDK has no type for.
type sseServer struct{ sdk.MCPHTTPServerConfig }

func (s sseServer) MarshalJSON() ([]byte, error) {
	type fields sdk.MCPHTTPServerConfig
	return json.Marshal(struct {
		Type string `json:"type"`
		fields
	}{"sse", fields(s.MCPHTTPServerConfig)})
}
