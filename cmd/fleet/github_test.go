package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/fleet/fleet/internal/githubtest"
)

// noGitHub is an address that fleet refuses before it opens any connection.
const noGitHub = "GITHUB_API_URL=none"

type githubKey struct{}

// withGitHub gives a script a place for its double.
func withGitHub(env *testscript.Env) { env.Values[githubKey{}] = new(*githubtest.Server) }

func onGitHub(ts *testscript.TestScript, args []string) {
	double := ts.Value(githubKey{}).(**githubtest.Server)
	switch server := *double; {
	case args[0] == "serve":
		*double = serveGitHub(ts)
	case server == nil:
		ts.Fatalf("`github serve` must come first")
	case args[0] == "state":
		ts.Check(json.NewEncoder(ts.Stdout()).Encode(server.State()))
	case args[0] == "fail" && len(args) > 1:
		server.Fail(args[1], strings.Join(args[2:], " "))
	case args[0] == "kill-after" && len(args) > 2:
		killAfter(ts, server, args[1], args[2:])
	default:
		ts.Check(server.Act(args[0], args[1:]...))
	}
}

// serveGitHub makes the double the origin of the working directory's repository.
func serveGitHub(ts *testscript.TestScript) *githubtest.Server {
	bare := filepath.Join(ts.Getenv("HOME"), "origin.git")
	ts.Check(ts.Exec("git", "clone", "-q", "--bare", ".", bare))
	ts.Check(ts.Exec("git", "--git-dir", bare, "symbolic-ref", "HEAD", "refs/heads/main"))
	server := githubtest.Start(bare)
	ts.Defer(server.Close)
	ts.Check(ts.Exec("git", "remote", "add", "origin", server.Remote()))
	ts.Setenv("GITHUB_API_URL", server.URL)
	ts.Setenv("GH_TOKEN", githubtest.Token)
	ts.Setenv("REMOTE", bare)
	return server
}

// killAfter runs a program, and kills it between an effect and the news of it.
func killAfter(ts *testscript.TestScript, server *githubtest.Server, effect string, argv []string) {
	pidFile := filepath.Join(ts.Getenv("HOME"), "client.pid")
	server.After(effect, func() {
		text, _ := os.ReadFile(pidFile)
		if pid, _ := strconv.Atoi(strings.TrimSpace(string(text))); pid > 1 {
			_ = syscall.Kill(pid, syscall.SIGKILL) // its exit code is checked
		}
	})
	defer server.After(effect, nil)
	exits(ts, append([]string{"137", "sh", "-c", `echo $$ >"$0"; exec "$@"`, pidFile}, argv...))
}
