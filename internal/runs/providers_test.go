//go:build unix

package runs

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fleet/fleet/internal/config"
)

func TestFirstProviderOnPathIsTheDefault(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	for _, want := range []string{"gemini", "codex", "claude", "copilot"} {
		if err := os.WriteFile(filepath.Join(dir, want), nil, 0o700); err != nil {
			t.Fatal(err)
		}
		if _, got, err := findProvider(new(config.Config), ""); got != want || err != nil {
			t.Errorf("got %q, %v; want %s", got, err, want)
		}
	}
}

func TestProviderSettings(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	mine := func(entry config.Provider) *config.Config {
		return &config.Config{Provider: "mine", Providers: map[string]config.Provider{"mine": entry}}
	}
	for _, c := range []struct {
		config *config.Config
		want   string // the name, or part of the error
	}{
		{&config.Config{CLIURL: "4321"}, "copilot"},
		{&config.Config{CLIPath: "/opt/copilot", Provider: "codex"}, "codex"},
		{&config.Config{CLIPath: "/opt/copilot", CLIURL: "4321"}, "give only one"},
		{&config.Config{Provider: "gemeni"}, `"gemini"`},
		{mine(config.Provider{Type: "gemini"}), "mine"},
		{mine(config.Provider{Type: "acp", Command: []string{"agent"}}), "mine"},
		{mine(config.Provider{Type: "acp"}), `needs a "command"`},
		{mine(config.Provider{Command: []string{"agent"}}), `needs a "type"`},
	} {
		_, name, err := findProvider(c.config, "")
		if err == nil && name != c.want || err != nil && (c.want == name || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("got %q, %v; want %s", name, err, c.want)
		}
	}
}
