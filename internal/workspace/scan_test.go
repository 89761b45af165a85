package workspace

import (
	"bytes"
	"encoding/hex"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// byGit returns the tree that git makes of the files that it lists, reading every one.
func (p project) byGit() string {
	return strings.TrimSpace(p.sh(`git ls-files -z -c -o --exclude-standard > ../names; export GIT_INDEX_FILE=$PWD/../index; rm -f ../index
		while IFS= read -rd '' f; do if [ -L "./$f" ] || [ -f "./$f" ]; then git update-index --add -- "$f" || true; fi; done < ../names 2>/dev/null
		git write-tree`))
}

func TestSnapshotsAgreeWithGit(t *testing.T) {
	fewChecks(t, func(t *rapid.T, p project) {
		p.sh("git init -q; git config index.version " + rapid.SampledFrom([]string{"2", "4"}).Draw(t, "version"))
		p.kept = p.open()
		for range 3 {
			p.randomEdits(t)
			rule := rapid.SampledFrom([]string{"", "a", "t/", "*\n!*/\n!t"}).Draw(t, "rule")
			must(t, os.WriteFile(p.clear(path.Join(path.Dir(randomName(t)), ignoreFile)), []byte(rule), 0o644))
			if rapid.Bool().Draw(t, "settle") {
				time.Sleep(tick)
			}
			if rapid.Bool().Draw(t, "add") {
				p.sh("git add -f .")
			}
			same(t, "tree", p.snapshot(), p.byGit())
		}
	})
}

// The edits keep the size and the time, and the first comes within a tick of the scan before it.
func TestSnapshotSeesQuietEdits(t *testing.T) {
	p := sample(t)
	p.kept = p.open()
	for _, pause := range []time.Duration{0, 0, tick, 0} {
		for _, text := range []string{"two\n", "one\n"} {
			file := filepath.Join(p.root, "a_test.go")
			must(t, os.WriteFile(file, []byte(text), 0o644))
			must(t, os.Chtimes(file, time.Unix(1e9, 0), time.Unix(1e9, 0)))
			time.Sleep(pause)
			same(t, "content", p.sh("git cat-file blob "+p.snapshot()+":a_test.go"), text)
		}
	}
}

func TestRecentStampsAreNotTrusted(t *testing.T) {
	began := time.Unix(100, 5e8)
	for _, c := range []struct {
		age            time.Duration
		exact, trusted bool
	}{{time.Millisecond, true, false}, {time.Second, true, true}, {time.Second, false, false}, {time.Second / 2, true, false}, {3 * time.Second, false, true}} {
		if s := (stamp{changed: began.Add(-c.age).UnixNano()}); (s.settled(began, c.exact) == s) != c.trusted {
			t.Errorf("%+v is not so", c)
		}
	}
}

func TestAForgedIndexHidesNothingFromALaterProcess(t *testing.T) {
	p := sample(t)
	p.snapshot()
	id := func() []byte {
		raw, err := hex.DecodeString(strings.TrimSpace(p.sh("git rev-parse :a_test.go")))
		must(t, err)
		return raw
	}
	honest := id()
	time.Sleep(tick)
	p.sh("echo two > a_test.go; sleep 0.03; git add a_test.go")
	file := filepath.Join(p.root, ".git", "index")
	index, err := os.ReadFile(file)
	must(t, err)
	must(t, os.WriteFile(file, bytes.Replace(index, id(), honest, 1), 0o644))
	same(t, "content", p.sh("git cat-file blob "+p.snapshot()+":a_test.go"), "two\n")
}

func TestRestoreRefusesAlteredTrees(t *testing.T) {
	p := sample(t)
	must(t, p.open().Guard(t.Context()))
	p.sh(`object() { echo .git/objects/${1:0:2}/${1:2}; }; was=$(git rev-parse HEAD:pkg)
		echo cheat > pkg/b_test.go; git commit -qam cheat; cp -f $(object $(git rev-parse HEAD:pkg)) $(object $was)`)
	_, err := p.open().Restore(t.Context(), tests)
	wantError(t, err, "altered")
}

func FuzzParseIndex(f *testing.F) {
	for _, version := range []string{"2", "3", "4"} {
		p := newProject(f, f.TempDir())
		p.sh("git init -q; mkdir d; touch a d/b d/c; git add a d/b; git write-tree; git update-index --index-version " + version)
		if version != "2" {
			p.sh("git add -N d/c")
		}
		data, err := os.ReadFile(filepath.Join(p.root, ".git", "index"))
		must(f, err)
		entries, _, ok := parseIndex(data, 20)
		listed, err := listIndex(f.Context(), Find(p.root).git())
		if must(f, err); !ok || !slices.Equal(entries, listed) {
			f.Fatalf("version %s: got %q, want %q", version, entries, listed)
		}
		for end := range len(data) / 8 {
			f.Add(data[:len(data)-8*end])
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if entries, stamps, ok := parseIndex(data, 20); ok && len(entries) != len(stamps) {
			t.Fatal("an entry lacks its stamp")
		}
	})
}

func TestAFocusHidesNothingFromTheNextSnapshot(t *testing.T) {
	p := sample(t)
	p.kept = p.open()
	p.sh("echo code > pkg/c.go; sleep 0.03")
	p.snapshot()
	p.sh("echo edit > pkg/c.go; echo own > pkg/b_test.go")
	must(t, p.kept.Guard(t.Context(), tests.Protect...))
	same(t, "command", p.restore(tests).Command, "")
	p.sh("echo owt > pkg/b_test.go")
	same(t, "paths", strings.Join(p.restore(tests).Paths, " "), "pkg/b_test.go")
	tree := p.snapshot()
	same(t, "files", p.sh("git cat-file blob "+tree+":pkg/c.go; git cat-file blob "+tree+":pkg/b_test.go"), "edit\nown\n")
}
