package mcp

import (
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/fleet/fleet/internal/provider"
	"github.com/fleet/fleet/internal/redact"
)

func setOf(t rapid.TB, e Entry) *Set {
	servers, err := Add(nil, e)
	if err != nil {
		t.Fatal(err)
	}
	return Load(Sources{Config: servers, Workspace: "."})
}

func TestFailedServerIsRetriedThenGivenUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := NewRoster(setOf(t, Entry{Name: "db", Command: "db"}), 2, redact.New(nil))
		offeredAfter := func(wait time.Duration, want bool) {
			t.Helper()
			time.Sleep(wait)
			if _, ok := r.Offer(r.Servers[0]); ok != want {
				t.Fatalf("offered: %v, want %v", ok, want)
			}
		}
		fails := func(want string) {
			t.Helper()
			if got := r.Failed("db", "down"); !strings.Contains(got, want) {
				t.Fatalf("got %q, want %q", got, want)
			}
		}
		db, began := []provider.MCPServer{{Name: "db"}}, time.Now()
		offeredAfter(0, true)
		fails("retry 1 of 2")
		fails("retry 1 of 2") // in a parallel turn
		r.Served(db, began)   // which went on without it
		offeredAfter(29*time.Second, false)
		offeredAfter(time.Second, true)
		fails("retry 2 of 2")
		offeredAfter(30*time.Second, true)

		r.Served(db, time.Now())
		for _, want := range []string{"retry 1 of 2", "retry 2 of 2", "not tried again"} {
			offeredAfter(30*time.Second, true)
			fails(want)
		}
		offeredAfter(time.Hour, false)
	})
}

func TestSecretsAreNeverShown(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := rapid.StringMatching(`Z[a-zA-Z0-9+=_-]{19,40}`).Draw(t, "secret")
		escaped := url.QueryEscape(secret)
		e := rapid.SampledFrom([]Entry{
			{URL: "https://" + escaped + "@example.com/mcp"},
			{URL: "https://example.com/" + escaped + "/mcp"},
			{URL: "https://example.com/mcp?a=b&sig=" + escaped},
			{URL: "https://example.com/mcp", Headers: Values{"X-Who": "Bearer " + secret}},
			{Command: "server", Env: Values{"PIN": secret}},
			{Command: "server", Env: Values{"PIN": "${UNSET:-" + secret + "}"}},
			{Command: "server", Args: []string{"--token", secret}},
			{Command: "server", Args: []string{"--api-key=" + secret}},
			{Command: "server", Args: []string{"--api-key=${UNSET:-" + secret + "}"}},
			{Command: "proxy", Args: []string{"--header", "Authorization: Bearer " + secret}},
			{Command: "proxy", Args: []string{"https://example.com/mcp?sig=" + escaped}},
		}).Draw(t, "entry")
		e.Name = "s"
		s, base := setOf(t, e).Servers[0], redact.New(nil)
		shown := s.Target(base) + s.hide(base, "refused "+secret+" at "+s.launch.URL)
		if strings.Contains(shown, secret) || strings.Contains(shown, escaped) {
			t.Fatalf("shown: %s", shown)
		}
	})
}
