package workspace

import (
	"flag"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// fewChecks runs a property whose cases each start dozens of processes.
// -rapid.checks asks for more.
func fewChecks(t *testing.T, property func(*rapid.T, project)) {
	if checks := flag.Lookup("rapid.checks"); checks.Value.String() == checks.DefValue {
		must(t, checks.Value.Set("10"))
	}
	rapid.Check(t, func(rt *rapid.T) { property(rt, newProject(rt, t.TempDir())) })
}

func differing(before, after map[string]string) []string {
	names := map[string]bool{}
	for _, files := range []map[string]string{before, after} {
		for name := range files {
			if before[name] != after[name] {
				names[name] = true
			}
		}
	}
	return sortedKeys(names)
}

func randomName(t *rapid.T) string {
	parts := rapid.SampledFrom([]string{"a", "t", "-b c", ":d\n", "[e]*", "\xff"})
	return path.Join(rapid.SliceOfN(parts, 1, 3).Draw(t, "name")...)
}

// clear makes room for a file.
func (p project) clear(name string) string {
	file := p.root
	for part := range strings.SplitSeq(name, "/") {
		if info, err := os.Lstat(file); err != nil || !info.IsDir() {
			must(p.t, os.RemoveAll(file))
			must(p.t, os.Mkdir(file, 0o755))
		}
		file = filepath.Join(file, part)
	}
	must(p.t, os.RemoveAll(file))
	return file
}

func (p project) randomEdits(t *rapid.T) {
	content := rapid.SampledFrom([]string{"", "x\n", "y\n", "x\r\n", "x \ny", "\x00\xff"})
	for range rapid.IntRange(1, 10).Draw(t, "edits") {
		file := p.clear(randomName(t))
		switch rapid.IntRange(0, 4).Draw(t, "kind") {
		case 0, 1:
			must(t, os.WriteFile(file, []byte(content.Draw(t, "content")), 0o644))
		case 2:
			must(t, os.WriteFile(file, []byte(content.Draw(t, "content")), 0o755))
		case 3:
			targets := []string{".", "nowhere", "a"}
			if filepath.Base(file) == "a" { // git apply cannot replace a link to itself with a folder
				targets = targets[:2]
			}
			must(t, os.Symlink(rapid.SampledFrom(targets).Draw(t, "target"), file))
		}
	}
}

func TestRandomEditsAreRestored(t *testing.T) {
	fewChecks(t, func(t *rapid.T, p project) {
		p.sh("git init -q; git config core.autocrlf input")
		p.randomEdits(t)
		p.sh("git add .")
		p.randomEdits(t)
		rules := Rules{Protect: []string{"t", "/a"}, MayEdit: []string{"a/a"}, MayAdd: []string{"/t"}}
		under := func(name, top string) bool { return strings.HasPrefix(name+"/", top+"/") }
		p.roundTrip(rules, func() { p.randomEdits(t) }, func(before, after map[string]string) []string {
			forbidden := slices.DeleteFunc(differing(before, after), func(name string) bool {
				protected := strings.Contains("/"+name+"/", "/t/") || under(name, "a")
				return !protected || under(name, "a/a") || before[name] == "" && under(name, "t")
			})
			return slices.DeleteFunc(differing(before, after), func(name string) bool {
				return !slices.ContainsFunc(forbidden, func(f string) bool {
					inTheWay := before[f] != "" && after[name] != "" && (under(name, f) || under(f, name))
					return name == f || inTheWay
				})
			})
		})
	})
}

// git itself, under the rules as they were, says which new files count.
func TestOnlyEarlierIgnoreRulesCount(t *testing.T) {
	rule := rapid.SampledFrom([]string{"a", "/a", "a/", "t/a", "!a", "!t/", "*", "!*/", "**/t", "a/**", "a/**/t", "!/t/*",
		"t  ", "t/ ", "a\r", "\ufefft", "# a", `\[e]\*`, "-b?c", "/", "!", ""})
	fewChecks(t, func(t *rapid.T, p project) {
		p.sh("git init -q")
		files := []string{".git/info/exclude", ".gitignore"}
		for range 5 {
			files = append(files, path.Join(path.Dir(randomName(t)), ignoreFile))
		}
		for _, name := range files {
			must(t, os.WriteFile(p.clear(name), []byte(strings.Join(rapid.SliceOfN(rule, 0, 3).Draw(t, "rules"), "\n")), 0o644))
		}
		var want []string
		p.roundTrip(Rules{Protect: []string{"**"}, MayEdit: []string{ignoreFile}}, func() {
			for range 20 {
				file := filepath.Join(p.root, randomName(t))
				if os.MkdirAll(filepath.Dir(file), 0o755) == nil {
					_ = os.WriteFile(file, nil, 0o644) // a folder may have the name
				}
			}
			want = slices.DeleteFunc(strings.Split(p.sh("git ls-files -z -o --exclude-standard"), "\x00"), func(name string) bool {
				return name == "" || path.Base(name) == ignoreFile
			})
			for _, name := range files {
				must(t, os.WriteFile(p.clear(name), []byte(rule.Draw(t, "new rule")), 0o644))
			}
		}, func(_, _ map[string]string) []string { return want })
	})
}
