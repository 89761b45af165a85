package team

import (
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/fleet/fleet/definitions"
)

func parse(text string) (Spec, error) {
	return Parse(&definitions.File{Path: "team.toml", Text: text}, "/project")
}

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		`url = "https://example.com/t.git"`:                       "https://example.com/t.git HEAD ",
		`url = "https://token@example.com/t.git"`:                 "https://example.com/t.git HEAD ",
		`url = "ssh://git@[::1]:22/t.git"`:                        "ssh://git@[::1]:22/t.git HEAD ",
		`url = "file:///srv/t.git"`:                               "file:///srv/t.git HEAD ",
		`url = "../t.git"`:                                        "/t.git HEAD ",
		"url = 'git@example.com:a/t'\nref = 'v1.2'\nmember='a.b'": "git@example.com:a/t v1.2 a.b",

		``:                                   "team.toml:1:1: this needs url",
		`url = "x`:                           "team.toml:1:",
		`url = ["x"]`:                        "team.toml:1:",
		"url = 'x'\nurl = 'y'":               "team.toml:2:1: ",
		"url = 'x'\n\nmembr = 'y'":           `team.toml:3:1: unknown key "membr", where there are url, ref and member; did you mean "member"?`,
		"[team]\nurl = 'x'":                  `team.toml:1:2: unknown key "team"`,
		`url = "ext::sh -c x"`:               "team.toml:1:7: url must be",
		`url = "fd::3"`:                      "team.toml:1:7: url must be",
		`url = "helper://x"`:                 "team.toml:1:7: url must be",
		`url = "-u x"`:                       "team.toml:1:7: url must be",
		`url = "ssh://-oProxyCommand=x/y"`:   "team.toml:1:7: url must be",
		`url = "ssh://-x@example.com/y"`:     "team.toml:1:7: url must be",
		`url = "git@-oProxyCommand=x:y"`:     "team.toml:1:7: url must be",
		`url = "example.com:-x"`:             "team.toml:1:7: url must be",
		`url = "a:password@example.com:y"`:   "team.toml:1:7: url must be",
		`url = "https://example.com/\u202e"`: "team.toml:1:7: url must be",
		`url = "https://a:1/2@example.com"`:  "team.toml:1:7: url is malformed",
		`url = "https://example.com?key=x"`:  "team.toml:1:7: url is malformed",
		`ref = "-x"`:                         "team.toml:1:7: ref must",
		`ref = "main:refs/trusted/last"`:     "team.toml:1:7: ref must",
		`ref = "refs/*"`:                     "team.toml:1:7: ref must",
		`member = ".."`:                      "team.toml:1:10: member must",
		`member = "a/b"`:                     "team.toml:1:10: member must",
		`member = 'a\b'`:                     "team.toml:1:10: member must",
		strings.Repeat("#", maxSpecSize+1):   "team.toml:1:1: this is larger",
	} {
		spec, err := parse(text)
		got := spec.URL + " " + spec.Ref + " " + spec.Member
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%.50s:\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestPasswordsAreNeverShown(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		marks := rapid.StringMatching(`[0-9a@:/?#% \[]{0,3}`)
		password := marks.Draw(t, "before") + "hunter2" + marks.Draw(t, "after")
		if rapid.Bool().Draw(t, "encoded") {
			password = url.QueryEscape(password)
		}
		full := rapid.SampledFrom([]string{"https://ann:", "https://", "ssh://ann:", "http://:"}).Draw(t, "start") + password + "@example.com/t.git"
		spec, err := parse("url = '" + full + "'")
		shown := spec.URL + spec.address.hide("cannot reach '"+full+"'")
		if err != nil {
			shown = err.Error()
		}
		if strings.Contains(shown, "hunter2") {
			t.Fatalf("%s is shown as %s", full, shown)
		}
	})
}
