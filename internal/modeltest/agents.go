package modeltest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Variable returns the name of the variable that holds the path of an agent's CLI.
func Variable(agent string) string { return "FLEET_TEST_" + strings.ToUpper(agent) }

// Binary returns the CLI that an agent's Variable names, or skips the test. It
// never looks in PATH, where the user's own agent is.
func Binary(t testing.TB, agent string) string {
	t.Helper()
	path := os.Getenv(Variable(agent))
	if path == "" {
		t.Skipf(`%s is not set: eval "$(.ci/tools)" installs %s and sets it`, Variable(agent), agent)
	}
	return path
}

// BareEnv is an environment with no keys and no settings. home should be a
// fresh folder. Only PATH comes from this process.
func BareEnv(home string) []string {
	return []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "TMPDIR=" + home}
}

// Env is a BareEnv in which Claude Code talks to this server alone.
func (s *Server) Env(home string) []string {
	return append(BareEnv(home),
		"ANTHROPIC_BASE_URL="+s.URL,
		"ANTHROPIC_API_KEY=dummy",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"DISABLE_TELEMETRY=1",
		"DISABLE_ERROR_REPORTING=1",
		"DISABLE_AUTOUPDATER=1",
	)
}

// CopilotEnv is a BareEnv in which the Copilot CLI talks to this server alone.
// Tests share one cache, as the CLI unpacks over 200 MB into it.
func (s *Server) CopilotEnv(t testing.TB, home string) []string {
	cache, err := os.UserCacheDir()
	if err != nil {
		t.Fatal(err)
	}
	return append(BareEnv(home),
		"XDG_CACHE_HOME="+filepath.Join(cache, "fleet-tools", "cache"),
		"COPILOT_OFFLINE=true",
		"COPILOT_MODEL=claude-sonnet-4.5",
		"COPILOT_PROVIDER_TYPE=anthropic",
		"COPILOT_PROVIDER_BASE_URL="+s.URL,
		"COPILOT_PROVIDER_API_KEY=dummy",
	)
}
