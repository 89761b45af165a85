package github

import (
	"os"
	"os/exec"
	"testing"
)

// These tests open no connection.

func TestSite(t *testing.T) {
	for address, want := range map[string]string{
		"":                                "https://github.com https://api.github.com/graphql",
		"https://git.example.com/api/v3/": "https://git.example.com https://git.example.com/api/graphql",
		"https://api.acme.example.com":    "https://acme.example.com https://api.acme.example.com/graphql",
		"http://git.example.com/api/v3":   "refused",
		"git.example.com":                 "refused",
	} {
		got := "refused"
		if s, err := (Caller{Env: []string{"GITHUB_API_URL=" + address}}).site(); err == nil {
			got = s.web.String() + " " + s.graphQL
		}
		if got != want {
			t.Errorf("%q gives %s, want %s", address, got, want)
		}
	}
}

func TestOrigin(t *testing.T) {
	c := Caller{Dir: t.TempDir(), Env: []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull}}
	git := func(args ...string) {
		cmd := exec.Command("git", args...)
		cmd.Dir, cmd.Env = c.Dir, c.Env
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatal(err, string(out))
		}
	}
	git("init")
	for remote, want := range map[string]string{
		"https://github.com/acme/app":                "acme/app",
		"https://user:word@github.com/acme/app.git/": "acme/app",
		"git@github.com:acme/app.js.git":             "acme/app.js",
		"ssh://git@ssh.github.com:443/acme/app.git":  "acme/app",
		"github-work:acme/app":                       "acme/app",
		"git@forge.example.com:acme/github.git":      "",
		"/home/me/github/acme/app":                   "",
		"../app":                                     "",
	} {
		git("config", "remote.origin.url", remote)
		if got, err := c.origin(t.Context(), site{rest: publicAPI}); got != want || (err == nil) != (want != "") {
			t.Errorf("%s gives %q, %v; want %q", remote, got, err, want)
		}
	}
}
