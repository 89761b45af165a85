package permission

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func fromJSON[T any](t *testing.T, text string) (v T) {
	if err := json.Unmarshal([]byte(text), &v); err != nil {
		t.Fatal(err)
	}
	return v
}

func TestLayers(t *testing.T) {
	for _, c := range []struct{ agentType, types, overrides, want, refusal string }{
		{"coder", `{}`, `[{"canWrite": true}]`, "read, write, shell, spawn", ""},
		{"coder", `{}`, `[{"privilegeLevel": 1, "writeScopes": ["docs/**"]}]`, "read, write in docs/**", ""},
		{"coder", `{}`, `[{"writeScopes": []}]`, "read, shell, spawn", ""},
		{"coder", `{"*": {"canShell": false}, "coder": {"canShell": true}}`, `[]`, "read, write, shell, spawn", ""},
		{"coder", `{"*": {"canShell": false}}`, `[{"canShell": true}]`, "read, write, shell, spawn", "by canShell,"},
		{"coder", `{"*": {"writeScopes": ["a"]}, "coder": {"writeScopes": ["b"]}}`, `[]`, "read, write in b, shell, spawn", ""},
		{"coder", `{"coder": {"writeScopes": ["a"]}}`, `[{"writeScopes": ["a/x", "b"]}]`, "read, write in a/x and b, shell, spawn", `by writeScopes "b",`},
		{"coder", `{}`, `[{"fullTrust": true}]`, "read, write, shell, spawn, full trust", "by fullTrust,"},
		{"explorer", `{"*": {"writeScopes": ["a"]}}`, `[]`, "read only", ""},
		{"explorer", `{"*": {"writeScopes": ["a"]}}`, `[{"canWrite": true}]`, "read, write in a", "by canWrite,"},
		{"explorer", `{"*": {"canShell": true}, "explorer": {"canShell": false}}`, `[]`, "read only", ""},
		{"explorer", `{"explorer": {"privilegeLevel": 2}}`, `[]`, "read, write, shell", "by canWrite, canShell,"},
		{"researcher", `{}`, `[{"writeScopes": [".plans/*.md"]}]`, "read, write in .plans/*.md", ""},
		{"researcher", `{}`, `[{"writeScopes": [".plans/../src"]}]`, "read, write in .plans/../src", "by writeScopes"},
		{"researcher", `{}`, `[{"fullTrust": true, "canShell": false, "canMeta": false}]`, "read, write", "by writing in the whole workspace,"},
		{"tester", `{}`, `[{"canMeta": true}]`, "read, shell, spawn", "by canMeta,"},
	} {
		policy, overrides := Policy{Types: fromJSON[map[string]Overrides](t, c.types)}, fromJSON[[]Overrides](t, c.overrides)
		if _, err := policy.Profile(c.agentType, overrides...); (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%v: without escalation: %v", c, err)
		}
		policy.Escalation = true
		if p, err := policy.Profile(c.agentType, overrides...); err != nil || p.String() != c.want {
			t.Errorf("%v: got %q, %v", c, p, err)
		}
	}
}

func TestInvalidOverridesAreRefusedEvenWithEscalation(t *testing.T) {
	for _, text := range []string{`{"writeScopes": ["../x"]}`, `{"writeScopes": ["[x"]}`, `{"privilegeLevel": 4}`, `{"privilegeLevel": 0, "writeScopes": ["x"]}`} {
		if p, err := (Policy{Escalation: true}).Profile("coder", fromJSON[Overrides](t, text)); err == nil {
			t.Errorf("%s gave %q", text, p)
		}
	}
}

func TestEachBypassLiftsOnlyItsOwn(t *testing.T) {
	ws, claude := t.TempDir(), Bypass{Providers: []string{"claude"}}
	calls := map[string]Call{"write": {Write, "a"}, "outside": {Write, "../a"}, "shell": {Kind: Shell}, "unknown": {Kind: Unknown}, "git": {Write, ".git/config"}}
	for _, c := range []struct {
		bypass   Bypass
		provider *string
		allowed  string
	}{
		{Bypass{}, new("claude"), ""},
		{Bypass{Types: true}, nil, "write shell"},
		{Bypass{Unknown: true}, nil, "unknown"},
		{claude, new("claude"), "write outside shell unknown"},
		{claude, new("codex"), ""},
		{claude, nil, ""},
	} {
		for name, call := range calls {
			if err := c.bypass.Lift(Profile{}, c.provider).Decide(ws, call); (err == nil) != strings.Contains(c.allowed, name) {
				t.Errorf("%+v, %s: %v", c.bypass, name, err)
			}
		}
	}
}

func TestNothingWidensWithoutEscalation(t *testing.T) {
	ws := t.TempDir()
	paths := func(parts ...string) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(parts), 1, 3), func(p []string) string { return strings.Join(p, "/") })
	}
	overrides := rapid.Custom(func(t *rapid.T) (o Overrides) {
		for _, right := range []**bool{&o.CanWrite, &o.CanShell, &o.CanMeta, &o.FullTrust} {
			*right = rapid.SampledFrom([]*bool{nil, nil, nil, new(true), new(false)}).Draw(t, "right")
		}
		o.PrivilegeLevel = rapid.SampledFrom([]*int{nil, nil, nil, new(0), new(1), new(3)}).Draw(t, "level")
		if rapid.Bool().Draw(t, "scoped") {
			o.WriteScopes = rapid.SliceOfN(paths("a", "b", "*", "**", ".", "..", "{a,b}", "{..,a}"), 0, 2).Draw(t, "scopes")
		}
		return o
	})
	rapid.Check(t, func(t *rapid.T) {
		agentType := rapid.SampledFrom([]string{"explorer", "researcher", "tester", "coder", "coder"}).Draw(t, "type")
		policy := Policy{Types: map[string]Overrides{AnyType: overrides.Draw(t, "config")}}
		canonical, _ := For(agentType)
		chain := []Profile{canonical}
		for _, layers := range [][]Overrides{nil, {overrides.Draw(t, "role")}} {
			p, err := policy.Profile(agentType, layers...)
			if err != nil {
				break
			}
			chain = append(chain, p)
		}
		path := paths("a", "b", "c", "..").Draw(t, "path")
		for i, inner := range chain[1:] {
			for kind := range MCP {
				if call := (Call{kind, path}); inner.Decide(ws, call) == nil && chain[i].Decide(ws, call) != nil {
					t.Fatalf("%q allows %v, and %q does not", inner, call, chain[i])
				}
			}
		}
	})
}
