package journal

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/machine"
)

var commits = [][]machine.Event{
	{{Kind: machine.Began}, {Kind: machine.Started, Address: machine.Address{Stage: "a"}}},
	{{Kind: machine.Finished, Result: &machine.Result{Usage: machine.Usage{AgentCalls: 1, CostUSD: 0.5}}}},
	{{Kind: machine.Concluded}},
}

func check(t *testing.T, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

func fails(t *testing.T, err error, want string) {
	if t.Helper(); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

func open(t *testing.T, home string) *Store {
	s, err := Open(home)
	check(t, err)
	t.Cleanup(func() { check(t, s.Close()) })
	return s
}

func write(t *testing.T, s *Store) *Run {
	r, err := s.Create(Header{Workspace: "here"}, []*definitions.File{{Text: "a workflow"}})
	check(t, err)
	t.Cleanup(r.Close)
	for _, events := range commits {
		check(t, r.Commit(events))
	}
	return r
}

// load reads all of a run, as resuming it would.
func load(s *Store, id string) (r *Run, events []machine.Event, err error) {
	if r, err = s.Find(id, "here"); err != nil {
		return nil, nil, err
	}
	if _, err := r.Files(); err != nil {
		return nil, nil, err
	}
	err = r.Read(func(e machine.Event) error {
		events = append(events, e)
		return nil
	})
	return r, events, err
}

func TestAnotherProcessSeesARun(t *testing.T) {
	home := filepath.Join(t.TempDir(), "a home? #100%")
	owner := write(t, open(t, home))
	r, events, err := load(open(t, home), "last")
	check(t, err)
	if !reflect.DeepEqual(events, slices.Concat(commits...)) || r.Status != machine.Running || r.Usage.CostUSD != 0.5 {
		t.Errorf("got %+v with %+v", r, events)
	}
	if err := r.Own(); !errors.Is(err, ErrOwned) {
		t.Errorf("owning a live run gave %v", err)
	}

	check(t, r.Request(machine.Event{Kind: machine.Cancel}))
	for _, want := range []int{1, 0} {
		if taken, err := owner.Requests(); len(taken) != want || err != nil {
			t.Errorf("took %v, %v; want %d requests", taken, err, want)
		}
	}

	owner.Close()
	if check(t, r.Refresh()); r.Status != machine.Stopped {
		t.Errorf("a run with no owner is %s", r.Status)
	}
	check(t, r.Own())
	r.Close()
}

func TestDamageIsNamed(t *testing.T) {
	for damage, want := range map[string]string{
		"UPDATE commits SET events = substr(events, 1, 20) WHERE id = (1 << 32) + 1": "damaged at commit 1",
		"DELETE FROM commits WHERE id = (1 << 32) + 1":                               "damaged at commit 1: it is missing",
		"DELETE FROM commits WHERE id < 2 << 32":                                     "damaged at commit 0: it is missing",
	} {
		s := open(t, t.TempDir())
		damaged, sound := write(t, s), write(t, s)
		_, err := s.db.Exec(damage)
		check(t, err)
		_, _, err = load(s, damaged.ID)
		fails(t, err, "fleet.db: run "+damaged.ID+" is "+want)
		_, _, err = load(s, sound.ID)
		check(t, err)
	}
}

func TestDamagedDefinitionsAreRefused(t *testing.T) {
	s := open(t, t.TempDir())
	r := write(t, s)
	_, err := s.db.Exec("UPDATE definitions SET files = replace(files, 'a workflow', 'another')")
	check(t, err)
	_, err = r.Files()
	fails(t, err, "damaged")
}

func TestDamagedValueIsRefused(t *testing.T) {
	r := write(t, open(t, t.TempDir()))
	key, err := r.Put([]byte("a large value"))
	check(t, err)
	if content, err := r.Get(key); string(content) != "a large value" {
		t.Errorf("got %q, %v", content, err)
	}
	check(t, os.WriteFile(r.blobFile(key), []byte("a large"), 0o600))
	_, err = r.Get(key)
	fails(t, err, key+" is damaged")
}

func TestOtherFileIsLeftAlone(t *testing.T) {
	home, text := t.TempDir(), strings.Repeat("not a database\n", 100)
	path := filepath.Join(home, "fleet.db")
	check(t, os.WriteFile(path, []byte(text), 0o600))
	_, err := Open(home)
	fails(t, err, path)
	if after, _ := os.ReadFile(path); string(after) != text {
		t.Error("the file was changed")
	}
}

func TestNewerFormatIsRefused(t *testing.T) {
	home := t.TempDir()
	_, err := open(t, home).db.Exec("PRAGMA user_version=99")
	check(t, err)
	_, err = Open(home)
	fails(t, err, "written by a newer fleet (format 99")
}

func TestPrefixMustPickOneRun(t *testing.T) {
	s := open(t, t.TempDir())
	write(t, s)
	write(t, s)
	_, err := s.db.Exec("UPDATE runs SET id = 'abc' || seq || 'f'")
	check(t, err)
	if r, err := s.Find("abc2", ""); err != nil || r.ID != "abc2f" {
		t.Errorf("got %v, %v", r, err)
	}
	for name, want := range map[string]string{"abc": "more than one", "abd": "no run", "": "no run", "%": "no run"} {
		_, err := s.Find(name, "")
		fails(t, err, want)
	}
}
