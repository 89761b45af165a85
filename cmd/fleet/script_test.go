package main

import (
	"cmp"
	"errors"
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/fleet/fleet/internal/modeltest"
	"github.com/fleet/fleet/internal/sandbox"
)

func TestMain(m *testing.M) {
	sandbox.Main() // a launcher does not go by the name fleet
	testscript.Main(m, map[string]func(){"fleet": main, "waitfor": waitfor, "toolserver": toolServer})
}

// TestScript runs the scripts in each folder of testdata; its README lists what they can use.
func TestScript(t *testing.T) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	scripts, err := filepath.Glob(filepath.Join(root, "testdata", "*", "*.txtar"))
	if err != nil || len(scripts) == 0 {
		t.Fatalf("no scripts: %v", err)
	}
	for i, script := range scripts {
		scripts[i] = filepath.Dir(script)
	}
	path := pathWithoutAgents(t)
	for _, dir := range slices.Compact(scripts) {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			t.Parallel()
			testscript.RunT(terse{t}, testscript.Params{
				Dir: dir, Cmds: scriptCommands, Condition: condition,
				UpdateScripts: os.Getenv("UPDATE_SCRIPTS") != "",
				Setup: func(env *testscript.Env) error {
					withGitHub(env)
					withTelegram(env)
					env.Values[testKey{}] = t
					env.Setenv("REPO", root)
					for _, client := range []string{"claude", "nvim"} {
						env.Setenv(modeltest.Variable(client), os.Getenv(modeltest.Variable(client)))
					}
					env.Setenv("FLEET_SANDBOX_WRITABLE", env.WorkDir)
					env.Vars = append(env.Vars, cleanEnvironment(t, path)...)
					return nil
				},
			})
		})
	}
}

// terse shows a script's whole log and environment only for -v itself, and not
// for the -json with which gotestsum lists the skipped tests.
type terse struct{ *testing.T }

func (t terse) Run(name string, f func(testscript.T)) {
	t.T.Run(name, func(t *testing.T) { f(terse{t}) })
}

func (terse) Verbose() bool { return flag.Lookup("test.v").Value.String() == "true" }

var agentCLIs = []string{"claude", "codex", "copilot", "gemini"}

func condition(name string) (bool, error) {
	if name == "landlock" {
		enforced, _ := sandbox.Status()
		return enforced, nil
	}
	if slices.Contains(agentCLIs, name) || name == "nvim" {
		return os.Getenv(modeltest.Variable(name)) != "", nil
	}
	return false, os.ErrInvalid
}

var goCaches = sync.OnceValue(func() []string {
	out, _ := exec.Command("go", "env", "GOCACHE", "GOMODCACHE").Output()
	build, modules, _ := strings.Cut(strings.TrimSpace(string(out)), "\n")
	return []string{"GOCACHE=" + build, "GOMODCACHE=" + modules}
})

// busyDir is a TempDir to which a process may still be writing when the test ends: a
// detached run that has recorded its status, or a git whose parent was killed.
func busyDir(t testing.TB) string {
	dir := t.TempDir()
	t.Cleanup(func() {
		for deadline := time.Now().Add(time.Minute); errors.Is(os.RemoveAll(dir), fs.ErrExist) && time.Now().Before(deadline); {
			time.Sleep(50 * time.Millisecond)
		}
	})
	return dir
}

// cleanEnvironment has fresh homes and no keys. It shares only toolchains and their caches.
func cleanEnvironment(t testing.TB, path string) []string {
	home, realHome := busyDir(t), os.Getenv("HOME")
	fleetHome := filepath.Join(home, ".fleet")
	if err := os.Mkdir(fleetHome, 0o700); err != nil {
		t.Fatal(err)
	}
	// Go's telemetry would go on writing to the home while it is being removed.
	for _, config := range []string{".config", "Library/Application Support"} {
		dir := filepath.Join(home, config, "go", "telemetry")
		if err := cmp.Or(os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, "mode"), []byte("off"), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return append([]string{
		"PATH=" + path, "HOME=" + home, "FLEET_HOME=" + fleetHome, "TMPDIR=" + busyDir(t),
		"GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
		noGitHub, noTelegram, "GOPROXY=off", "GOFLAGS=-buildvcs=false", "GOTOOLCHAIN=local", "GORACE=atexit_sleep_ms=0",
		"RUSTUP_HOME=" + cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(realHome, ".rustup")), "npm_config_update_notifier=false",
	}, goCaches()...)
}

// pathWithoutAgents returns PATH with every agent CLI hidden, so that no test can find the user's own.
func pathWithoutAgents(t testing.TB) string {
	isAgent := func(e os.DirEntry) bool {
		return slices.Contains(agentCLIs, e.Name()) || e.Name() == "gh"
	}
	dirs := filepath.SplitList(os.Getenv("PATH"))
	for i, dir := range dirs {
		entries, _ := os.ReadDir(dir)
		if !slices.ContainsFunc(entries, isAgent) {
			continue
		}
		dirs[i] = t.TempDir()
		for _, e := range slices.DeleteFunc(entries, isAgent) {
			if err := os.Symlink(filepath.Join(dir, e.Name()), filepath.Join(dirs[i], e.Name())); err != nil {
				t.Fatal(err)
			}
		}
	}
	return strings.Join(dirs, string(os.PathListSeparator))
}
