package redact

import (
	"strings"
	"testing"
)

func TestSetting(t *testing.T) {
	for file, want := range map[string]string{ // the file's last value, with * for a secret
		`{"token": "x"}`:                               "*",
		`{"sessionKey": "x"}`:                          "*",
		`{"tokenEnv": "BOT_TOKEN"}`:                    "BOT_TOKEN",
		`{"headers": {"X-Team": "x"}}`:                 "*",
		`{"headers": {"Authorization": "Basic ${A}"}}`: "Basic ${A}",
		`{"token": "${A}-and-more"}`:                   "*",
		`{"a": {"env": {"NODE_ENV": "x"}}}`:            "*",
		`{"command": ["a", "--token", "x"]}`:           "*",
		`{"command": ["a", "--token=x"]}`:              "--token=*",
		`{"command": ["a", "--token=${A}"]}`:           "--token=${A}",
		`{"command": ["a", "--env=API_KEY=x"]}`:        "--env=API_KEY=*",
		`{"command": ["a", "-H", "Cookie: a b"]}`:      "Cookie: *",
		`{"command": ["a", "-H", "Accept: a b"]}`:      "Accept: a b",
		`{"command": ["a", "--max-tokens", "4096"]}`:   "4096",
		`{"command": ["a", "--max-tokens=4096"]}`:      "--max-tokens=4096",
		`{"url": "http://h/?a=b&key=x&c=d"}`:           "http://h/?a=b&key=*&c=d",
		`{"url": "http://me:hush-hush@h/"}`:            "http://me:*@h/",
		`{"url": "http://h/?auth[token]=x"}`:           "http://h/?auth[token]=*",
		`{"args": ["--password=a b&c"]}`:               "--password=*",
		`{"args": ["-e", "DB_PASSWORD=a&b"]}`:          "DB_PASSWORD=*",
		`{"args": ["-H", "X-Api-Key: /abc"]}`:          "X-Api-Key: *",
		`{"args": ["--header=Authorization: a b"]}`:    "--header=Authorization: *",
		`{"args": ["--no-auth", "--stdio"]}`:           "--stdio",
		`{"args": ["secret://name"]}`:                  "secret://name",
		`{"args": ["-c", "TOKEN=x agent"]}`:            "TOKEN=* agent",
		`{"setup": "PASSWORD='a b' make"}`:             "PASSWORD=* make",
		`{"setup": "TOKEN=$CI_TOKEN make"}`:            "TOKEN=$CI_TOKEN make",
		`{"env": {"PIN": 123456}}`:                     "*",
		`{"headers": {"X-Team": ["x"]}}`:               "*",
		`{"headers": {"X-Env": "x"}}`:                  "*",
		`{"tokenEnv": "http://me:hush-hush@h/"}`:       "http://me:*@h/",
		`{"rules": ["Secrets: commit none."]}`:         "Secrets: commit none.",
		`{"rules": ["- Log no password", "- Test"]}`:   "- Test",
		"\ufeff{\"password\": \"x\", // old\r\n}":      "*",
	} {
		settings, err := Settings([]byte(file))
		if err != nil {
			t.Fatal(err)
		}
		got, secret := New(nil).Setting(settings[len(settings)-1])
		if got != strings.ReplaceAll(want, "*", Mark) || secret != strings.Contains(want, "*") {
			t.Errorf("%s: got %q and %v, want %q", file, got, secret, want)
		}
	}
}
