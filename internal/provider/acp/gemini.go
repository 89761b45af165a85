package acp

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/joho/godotenv"

	"github.com/fleet/fleet/internal/permission"
	"github.com/fleet/fleet/internal/proc"
	"github.com/fleet/fleet/internal/provider"
)

// Gemini returns a provider that runs argv: the Gemini CLI and any leading arguments.
func Gemini(argv []string) provider.Provider { return gemini(argv) }

type gemini []string

// Traits leave out MCP: the CLI starts servers only in a folder that it trusts, whose settings it then obeys.
func (gemini) Traits(env []string) provider.Traits {
	return provider.Traits{Tokens: true, Asks: true, Writable: []string{geminiHome(env)}}
}

func geminiHome(env []string) string {
	return filepath.Join(cmp.Or(proc.Getenv(env, "GEMINI_CLI_HOME"), proc.Getenv(env, "HOME")), ".gemini")
}

func (g gemini) Turn(ctx context.Context, req provider.Request) (provider.Reply, error) {
	if len(g) == 0 {
		return provider.Reply{}, errNoCommand
	}
	records := chats{geminiHome(req.Env), time.Now()}
	from, err := parseSession(req.Session)
	if err == nil && from.ID != "" {
		from.ID, err = records.fork(from.ID)
	}
	if err != nil {
		return provider.Reply{}, err
	}
	policy, err := provider.Store(req.StateDir, ".toml", geminiPolicy(req.Profile))
	if err != nil {
		return provider.Reply{}, err
	}
	a := agent{
		name: "gemini", login: "run `gemini` and sign in, or set GEMINI_API_KEY", meter: records.spent,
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
