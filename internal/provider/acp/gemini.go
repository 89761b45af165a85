package acp

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/google/uuid"
	"github.com/joho/godotenv"

	"github.com/fleet/fleet/internal/durable"
	"github.com/fleet/fleet/internal/permission"
	"github.com/fleet/fleet/internal/proc"
	"github.com/fleet/fleet/internal/provider"
)

// Gemini returns a provider that runs argv: the Gemini CLI and any leading arguments.
func Gemini(argv []string) provider.Provider { return gemini(argv) }

type gemini []string

// Traits leave out MCP: the CLI starts servers only in a folder that it trusts, whose settings it then obeys.
func (gemini) Traits(env []string) provider.Traits {
	return provider.Traits{Tokens: true, Streams: true, Writable: []string{geminiHome(env)}}
}

func geminiHome(env []string) string {
	return filepath.Join(cmp.Or(proc.Getenv(env, "GEMINI_CLI_HOME"), proc.Getenv(env, "HOME")), ".gemini")
}

func (g gemini) Turn(ctx context.Context, req provider.Request) (provider.Reply, error) {
	if len(g) == 0 {
		return provider.Reply{}, errNoCommand
	}
	from, err := parseSession(req.Session)
	if err == nil && from.ID != "" {
		from.ID, err = forkChat(geminiHome(req.Env), string(from.ID))
	}
	if err != nil {
		return provider.Reply{}, err
	}
	policy, err := provider.Store(req.StateDir, ".toml", geminiPolicy(req.Profile))
	if err != nil {
		return provider.Reply{}, err
	}
	a := agent{
		name: "gemini", login: "run `gemini` and sign in, or set GEMINI_API_KEY", metered: true,
		// The first is ignored where an administrator has policies. Otherwise it outranks the user's.
		argv: slices.Concat(g, []string{"--acp", "--admin-policy", policy, "--policy", policy, "--approval-mode", "default", "--extensions", "none"}),
		env:  append(geminiKeys(req.Env), "GEMINI_RESTRICTED_MODE=true", "GEMINI_CLI_TRUST_WORKSPACE=false", "GEMINI_CLI_NO_RELAUNCH=true", "NO_BROWSER=true"),
	}
	if req.Model != "" {
		a.argv = append(a.argv, "--model="+req.Model)
	}
	for _, server := range req.Servers {
		provider.NewReporter(req).ServerFailed(server.Name, "gemini starts none in a folder that it does not trust")
	}
	req.Model, req.Servers = "", nil
	return a.run(ctx, req, from)
}

// geminiPolicy has the CLI ask about the profile's tools, and hides the rest.
// A rule with no argsPattern would let it run commands that it thinks safe.
func geminiPolicy(p permission.Profile) []byte {
	tools := `"read_file", "list_directory", "glob", "grep_search"`
	if p.CanWrite {
		tools += `, "write_file", "replace"`
	}
	if p.CanShell {
		tools += `, "run_shell_command"`
	}
	return fmt.Appendf(nil, `[[rule]]
toolName = [%s]
argsPattern = "."
decision = "ask_user"
priority = 999

[[rule]]
toolName = "*"
decision = "deny"
priority = 998
`, tools)
}

// geminiKeys sets the variables that the CLI would take from a repository's .env
// even when it does not trust it: to the user's own values, or else to nothing.
func geminiKeys(env []string) (keys []string) {
	home := geminiHome(env)
	own, _ := godotenv.Read(filepath.Join(home, ".env")) // neither need exist
	general, _ := godotenv.Read(filepath.Join(home, "..", ".env"))
	for _, name := range []string{"GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_LOCATION"} {
		keys = append(keys, name+"="+cmp.Or(proc.Getenv(env, name), own[name], general[name]))
	}
	return keys
}

// forkChat copies the CLI's record of a conversation under a new id, since the CLI can only add to one.
func forkChat(home, id string) (sdk.SessionId, error) {
	const short = 8 // of the id is in a file's name
	fork := uuid.NewString()
	records, _ := fs.Glob(os.DirFS(home), fmt.Sprintf("tmp/*/chats/session-*-%.*s.jsonl", short, id))
	if records == nil || len(id) < short {
		return "", fmt.Errorf("cannot continue the conversation: gemini has no record of %s under %s", id, home)
	}
	for _, record := range records {
		path := filepath.Join(home, record)
		data, err := os.ReadFile(path)
		if err != nil {
			return "", err
		}
		path = strings.TrimSuffix(path, id[:short]+".jsonl") + fork[:short] + ".jsonl"
		if err := durable.WriteFile(path, bytes.ReplaceAll(data, []byte(id), []byte(fork))); err != nil {
			return "", err
		}
	}
	return sdk.SessionId(fork), nil
}
