package config

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
)

func compact(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(strings.Fields(string(text)), "")
}

func TestUpdateKeepsTheRestAndALink(t *testing.T) {
	home, kept := t.TempDir(), filepath.Join(t.TempDir(), "dotfile.json")
	err := errors.Join(
		os.WriteFile(kept, []byte(`{"z": 12345678901234567890, "worktrees": {"y": "<&>", "enabled": true}, "a": {}, "budget": {"usd": 1}}`), 0o600),
		os.Symlink(kept, Path(home)),
		Set(home, "worktrees.enabled", "off"), Set(home, "model", "7"), Unset(home, "budget.usd"),
	)
	if got := compact(t, kept); err != nil || got != `{"z":12345678901234567890,"worktrees":{"y":"<&>","enabled":false},"a":{},"model":"7"}` {
		t.Errorf("got %s, %v", got, err)
	}
	if _, err := os.Readlink(Path(home)); err != nil {
		t.Error(err)
	}
}

func TestUpdateLeavesABrokenFileAlone(t *testing.T) {
	for _, text := range []string{`{"model":`, `{"budget":[1]}`} {
		home := t.TempDir()
		if err := os.WriteFile(Path(home), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := Set(home, "budget.usd", "1"); err == nil || compact(t, Path(home)) != text {
			t.Errorf("%s became %s: %v", text, compact(t, Path(home)), err)
		}
	}
}

func TestUpdatesTakeTurns(t *testing.T) {
	home := t.TempDir()
	var all sync.WaitGroup
	for range 16 {
		all.Go(func() {
			if err := Update(home, "n", func(old json.RawMessage) (json.RawMessage, error) {
				n, _ := strconv.Atoi(string(old))
				return json.Marshal(n + 1)
			}); err != nil {
				t.Error(err)
			}
		})
	}
	if all.Wait(); compact(t, Path(home)) != `{"n":16}` {
		t.Error(compact(t, Path(home)))
	}
}
