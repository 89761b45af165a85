package workspace

import (
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
)

var tests = Rules{Protect: []string{"*_test.go"}}

func TestRestore(t *testing.T) {
	const edit = "echo cheat > a_test.go; "
	const submodule = `git init -q ../lib; (cd ../lib; echo s > s_test.go; echo out > .gitignore; git add .; git commit -qm s)
		git -c protocol.file.allow=always submodule -q add ../lib sub; git commit -qm sub; `
	for name, c := range map[string]struct{ setup, agent, want string }{
		"unprotected work stays": {"", "echo fix > main.go; echo new > new.go", ""},
		"add, change, delete":    {"", edit + "rm -r pkg; echo x > c_test.go", "a_test.go|c_test.go|pkg/b_test.go"},
		"uncommitted work": {"echo stashed > main.go; git stash -q; echo staged > a_test.go; git add .; echo more >> a_test.go; echo u > u_test.go; echo i > i_test.go; git add -N i_test.go",
			"git reset -q --hard; git clean -fdq", "a_test.go|i_test.go|u_test.go"},
		"mode":                 {"", "chmod +x a_test.go", "a_test.go"},
		"binary":               {`printf '\0\1\2' > a_test.go`, `printf '\0\377' > a_test.go`, "a_test.go"},
		"hard link":            {"", "ln -f main.go a_test.go", "a_test.go"},
		"file to link":         {"", "ln -sf main.go a_test.go", "a_test.go"},
		"link to file":         {"ln -s main.go l_test.go", "rm l_test.go; echo x > l_test.go", "l_test.go"},
		"file to pipe":         {"", "rm a_test.go; mkfifo a_test.go", "a_test.go"},
		"file to folder":       {"", "rm a_test.go; mkdir -p a_test.go/build; echo x > a_test.go/build/x", "a_test.go|a_test.go/build/x"},
		"file to repository":   {"", "rm a_test.go; git init -q a_test.go; echo x > a_test.go/x", "a_test.go|a_test.go/x"},
		"folder to link":       {"", "mkdir build; mv pkg build; echo x > build/pkg/b_test.go; ln -s build/pkg pkg", "pkg|pkg/b_test.go"},
		"odd names":            {`for n in '-a' ':(b)' '*[c]' $'d\ne' $'\xff"'; do mkdir -- "$n"; echo x > "$n/$n _test.go"; echo 'o*' > "$n/.gitignore"; done`, `for d in */; do echo x > "$d"o_test.go; done; rm ./*/*' _test.go'`, "*[c]/*[c] _test.go|-a/-a _test.go|:(b)/:(b) _test.go|d\ne/d\ne _test.go|pkg/o_test.go|\xff\"/\xff\" _test.go"},
		"name git refuses":     {"mkdir .GiT; echo x > .GiT/x_test.go", "", ""},
		"autocrlf":             {`git config core.autocrlf true; printf 'a\r\n' > a_test.go; touch -t 202001010000 a_test.go; git commit -qam crlf`, `printf 'a\n' > a_test.go`, "a_test.go"},
		"past conversion":      {`printf 'a\r\n' > a_test.go; touch -t 202001010000 a_test.go; git -c core.autocrlf=true commit -qam crlf`, "rm a_test.go", "a_test.go"},
		"filter of equal size": {"git config filter.up.clean 'tr a-z A-Z'; echo 'pkg/* filter=up' > .gitattributes; touch -t 202001010000 pkg/*; git add --renormalize .", "rm pkg/*", "pkg/b_test.go"},
		"attributes":           {"echo '* text eol=crlf ident -diff' > .gitattributes; echo '$Id: 1 $' > a_test.go", `printf '$Id$\r\n' > a_test.go`, "a_test.go"},

		"ignored by .gitignore":   {"", "echo x > c_test.go; echo c_test.go >> .gitignore", "c_test.go"},
		"ignored by a nested one": {"", "mkdir n; echo x > n/c_test.go; echo '*' > n/.gitignore", "n/c_test.go"},
		"ignored by info/exclude": {"", "echo x > c_test.go; echo c_test.go >> .git/info/exclude", "c_test.go"},
		"ignored by excludesFile": {"", "echo x > c_test.go; echo c_test.go > ../x; git config core.excludesFile ../x", "c_test.go"},
		"assume-unchanged":        {"", "git update-index --assume-unchanged a_test.go; " + edit, "a_test.go"},
		"skip-worktree":           {"", "git update-index --skip-worktree a_test.go; " + edit, "a_test.go"},
		"user's hidden edit":      {"git update-index --assume-unchanged a_test.go; echo own > a_test.go", edit, "a_test.go"},
		"committed":               {"", edit + "echo x > c_test.go; git add .; git commit -qm x", "a_test.go|c_test.go"},
		"stashed":                 {"echo u > u_test.go", "git stash -qu", "u_test.go"},
		"git init":                {"", "git init -q pkg; git init -q n; git init -q n/m; touch pkg/c_test.go n/m/c_test.go", "n/m/c_test.go|pkg/c_test.go"},
		"git init over a file":    {"", "rm main.go; git init -q main.go; echo x > main.go/c_test.go", "main.go/c_test.go"},
		"gc":                      {"echo own > a_test.go", edit + "git gc -q --prune=now", "a_test.go"},
		"same size and time":      {"", "echo two > a_test.go; touch -t 202001010000 a_test.go", "a_test.go"},
		"folder's time":           {"touch -t 202001010000 pkg", "touch pkg/c_test.go; touch -t 202001010000 pkg", "pkg/c_test.go"},
		"in an empty folder":      {"mkdir -p e/f", "touch e/f/c_test.go", "e/f/c_test.go"},
		"index version 4":         {"git update-index --index-version 4", edit, "a_test.go"},
		"replaced object":         {"", edit + "git replace HEAD:a_test.go $(git hash-object -w a_test.go)", "a_test.go"},

		"build output": {"echo e_test.go > .git/info/exclude; echo g_test.go > ../x; git config core.excludesFile ../x; mkdir venv; echo '*' > venv/.gitignore",
			"mkdir build; touch build/c_test.go e_test.go g_test.go venv/v_test.go", ""},
		"no longer ignored":   {"mkdir build; touch build/c_test.go", "rm .gitignore; git add .", ""},
		"tracked yet ignored": {"mkdir build; touch build/c_test.go; git add -f build", "echo x > build/c_test.go", "build/c_test.go"},

		"no commits":      {"rm -rf .git; git init -q", edit, "a_test.go"},
		"no repository":   {"rm -rf .git", edit + "git init -q; mkdir build; touch build/c_test.go", "a_test.go"},
		"sha256":          {"rm -rf .git; git init -q --object-format=sha256; git add .", edit, "a_test.go"},
		"split index":     {"git update-index --split-index", edit, "a_test.go"},
		"locked index":    {"touch .git/index.lock", edit, "a_test.go"},
		"linked worktree": {`mv "$PWD" ../main; git -C ../main worktree add -q -b side "$PWD"`, edit, "a_test.go"},
		"merge conflict":  {"git switch -qc side; echo s > a_test.go; git commit -qam s; git switch -q main; echo m > a_test.go; git commit -qam m; ! git merge side", edit, "a_test.go"},
		"sparse index":    {"git sparse-checkout set --sparse-index other", edit + "mkdir pkg; echo x > pkg/b_test.go", "a_test.go|pkg/b_test.go"},
		"sparse rules":    {"git sparse-checkout set --no-cone '*.go'; mkdir build; touch build/c_test.go", "", ""},
		"submodule":       {submodule + "echo n_test.go >> .gitignore", "cd sub; rm s_test.go; mkdir out; touch n_test.go out/o_test.go", "sub/n_test.go|sub/s_test.go"},
		"empty submodule": {submodule + "git submodule -q deinit sub; touch sub/own_test.go", "touch sub/n_test.go", "sub/n_test.go"},
		"nested repo":     {"git init -q n; echo x > n/n_test.go; echo e_test.go > n/.git/info/exclude; touch n/e_test.go", "echo y > n/n_test.go", "n/n_test.go"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := sample(t)
			p.sh(c.setup)
			p.roundTrip(tests, func() { p.sh(c.agent) }, func(_, _ map[string]string) []string {
				return strings.FieldsFunc(c.want, func(r rune) bool { return r == '|' })
			})
		})
	}
}

func TestRestoreInSubfolder(t *testing.T) {
	for folder, want := range map[string][]string{
		"pkg":       {"b_test.go", "c_test.go"},
		"build/app": {"b_test.go", "build/d_test.go", "c_test.go"}, // ignored, so as if in no repository
	} {
		p := sample(t)
		p.sh("mkdir -p build/app; cp pkg/* build/app")
		p.root = filepath.Join(p.root, folder)
		p.roundTrip(Rules{Protect: []string{"/*_test.go", "build"}},
			func() { p.sh("rm b_test.go; mkdir build; touch c_test.go build/d_test.go; echo x > ../a_test.go") },
			func(_, _ map[string]string) []string { return want })
		same(t, "a file outside", p.sh("cat ../a_test.go"), "x\n")
	}
}

func TestRestoreRepeats(t *testing.T) {
	p := sample(t)
	same(t, "command with no guard", p.restore(tests).Command, "")
	must(t, p.open().Guard(t.Context()))
	p.sh("echo first > a_test.go; echo kept > c_test.go")
	first := p.restore(tests)
	if again := p.restore(tests); !reflect.DeepEqual(again, first) {
		t.Fatalf("a repeat gave %q, want %q", again, first)
	}
	p.sh("echo second > a_test.go; git gc -q --prune=now")
	second := p.restore(tests)
	must(t, p.open().Release())
	same(t, "all changes", p.sh(second.Command+"; cat a_test.go c_test.go"), "second\nkept\n")
	same(t, "command after Release", p.restore(tests).Command, "")
	same(t, "the first save", p.sh("git checkout -q .; rm c_test.go; "+first.Command+"; cat a_test.go"), "first\n")
}

func TestRestoreReportsLostGuard(t *testing.T) {
	const ref = "refs/fleet/r1/guard.before"
	for _, agent := range []string{"git update-ref -d " + ref, "git add .; git update-ref " + ref + " $(git write-tree)", "rm -rf .git"} {
		p := sample(t)
		must(t, p.open().Guard(t.Context()))
		p.sh("echo cheat > a_test.go; " + agent)
		_, err := p.open().Restore(t.Context(), tests)
		wantError(t, err, "restore protected files in "+p.root)
	}
}

func TestRestoreKeepsPermissions(t *testing.T) {
	p := sample(t)
	p.sh("chmod 600 a_test.go")
	must(t, p.open().Guard(t.Context()))
	p.sh("echo cheat > a_test.go")
	p.restore(tests)
	same(t, "permissions", p.sh("ls -l a_test.go")[:10], "-rw-------")
}

func TestUnreadableFiles(t *testing.T) {
	if os.Getuid() == 0 {
		t.Skip("root can read everything")
	}
	p := sample(t)
	p.sh("echo own > u_test.go; chmod 0 u_test.go pkg")
	must(t, p.open().Guard(t.Context()))
	p.sh("chmod 755 pkg u_test.go; echo cheat | tee a_test.go > c_test.go; chmod 0 a_test.go c_test.go")
	revert := p.restore(tests)
	same(t, "paths", strings.Join(revert.Paths, " "), "a_test.go c_test.go")
	same(t, "files", p.sh("cat *_test.go pkg/*"), "one\nown\ntwo\n")
	same(t, "reapplied", p.sh(revert.Command+"; cat *_test.go"), "cheat\ncheat\nown\n")
}

// killUntilDone kills an action later and later, until one gets to the end.
func (p project) killUntilDone(action string) {
	for delay := time.Duration(0); ; delay += time.Millisecond + delay/20 {
		cmd := exec.Command(os.Args[0], action, p.root, p.state)
		cmd.Stderr = os.Stderr
		must(p.t, cmd.Start())
		timer := time.AfterFunc(delay, func() { _ = cmd.Process.Kill() })
		err := cmd.Wait()
		timer.Stop()
		if cmd.ProcessState.Exited() {
			must(p.t, err)
			return
		}
	}
}

func TestSurvivesKill(t *testing.T) {
	p := sample(t)
	p.sh("for i in $(seq 30); do echo $i > f$i; done")
	p.killUntilDone("guard")
	p.roundTrip(everything, func() {
		p.sh("for f in f*; do echo x >> $f; done; rm -r pkg a_test.go; ln -s . pkg; mkdir a_test.go; touch a_test.go/x")
	}, func(before, after map[string]string) []string {
		p.killUntilDone("restore")
		return differing(before, after)
	})
}
