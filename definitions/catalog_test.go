package definitions

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	emptyHead = "---\n---\n"
	runGate   = "---\nrun: x\n---\n"
)

func workflowWith(keys string) string { return "---\nstages: [{name: a}]\n" + keys + "\n---\n" }

// world makes a home that holds the files, with a repository at "repo".
func world(t *testing.T, bundled, files map[string]string) Options {
	home := resolved(t.TempDir())
	repo := filepath.Join(home, "repo")
	write(t, home, files)
	write(t, repo, map[string]string{".git/HEAD": "", "sub/file": ""})
	return Options{
		Bundled: bundle(bundled), UserHome: home, FleetHome: filepath.Join(home, ".fleet"),
		Dir: repo, RepoRoot: repo, RepoID: filepath.Join(repo, ".git"),
	}
}

// origin names the tier of a definition, or gives the first line of the error.
func origin[D Definition](d D, err error) string {
	switch {
	case err != nil:
		line, _, _ := strings.Cut(filepath.ToSlash(err.Error()), "\n")
		return line
	case !d.Source().Trusted:
		return "untrusted"
	}
	return string(d.Source().Tier)
}

func allow(t *testing.T, o Options) {
	c := Open(o)
	check(t, c.Allow(c.ProjectFiles()))
}

func TestTiers(t *testing.T) {
	o := world(t, map[string]string{
		"roles/one.role.md": emptyHead, "roles/two.role.md": emptyHead, "roles/three.role.md": emptyHead, "roles/four.role.md": emptyHead,
	}, map[string]string{
		".fleet/roles/two.role.md":        emptyHead,
		".fleet/roles/three.role.md":      emptyHead,
		".claude/agents/team/five.md":     "No frontmatter.",
		"repo/.fleet/roles/three.role.md": emptyHead + "own",
		"repo/.claude/agents/three.md":    "foreign",
		"repo/.fleet/roles/bad.role.md":   "---\nname: four\nskills: [\n---\n",
		"repo/.fleet/roles/six.role.md":   emptyHead,
		"repo/.fleet/roles/six.md":        "",
		"repo/.fleet/roles/README.md":     "",
	})
	o.Dir = filepath.Join(o.Dir, "sub")
	c := Open(o)
	equal(t, "untrusted", []string{origin(c.Role("three")), origin(c.Role("four")), origin(c.Role("six"))}, []string{"user", "bundled",
		`the role "six" comes from this project (../.fleet/roles/six.md) and is not trusted: read it and run "fleet allow", or pass --trust-project-skills`})

	o.Trust.Skills = new(true)
	c = Open(o)
	for name, want := range map[string]string{
		"one": "bundled", "two": "user", "three": "project", "five": "user",
		"four":   "../.fleet/roles/bad.role.md:4:1: invalid YAML: did not find expected node content",
		"six":    `../.fleet/roles/six.md:1:1: the role "six" is also defined by ../.fleet/roles/six.role.md; rename one of them`,
		"thre":   `unknown role "thre"; did you mean "three"?`,
		"README": `unknown role "README"`,
	} {
		equal(t, name, origin(c.Role(name)), want)
	}
	var threes []any
	for _, l := range c.List(KindRole) {
		if l.File.Name == "three" {
			threes = append(threes, l.File.Tier, l.Active, l.Definition.(*Role).Prompt)
		}
	}
	equal(t, "list", threes, []any{Bundled, false, "", User, false, "", Project, false, "foreign", Project, true, "own"})
}

func TestProjectDir(t *testing.T) {
	o := world(t, nil, map[string]string{".fleet/x": "", "a/.fleet/x": "", "a/b/c/x": "", "plain/x": "", "repo/sub/.fleet/x": "", "repo/sub/deep/x": ""})
	at := func(path string) string {
		if path == "" {
			return ""
		}
		return filepath.Join(o.UserHome, path)
	}
	for _, c := range []struct{ dir, repo, fleetHome, want string }{
		{"repo/sub/deep", "repo", "", "repo/sub"},
		{"repo", "repo", "", ""},
		{"a/b/c", "", "", "a"},
		{"a/b/c", "a/b", "", ""},
		{"a/b/c", "", "a/.fleet", ""},
		{"plain", "", "", ""},
		{"plain", ".", "", ""},
	} {
		got := Open(Options{UserHome: o.UserHome, Dir: at(c.dir), RepoRoot: at(c.repo), FleetHome: at(c.fleetHome)}).ProjectDir()
		equal(t, c.dir, got, at(c.want))
	}
}

func TestCommands(t *testing.T) {
	o := world(t, map[string]string{
		"workflows/fix.workflow.md":   workflowWith("command: {aliases: [f]}"),
		"workflows/quiet.workflow.md": workflowWith("command: false"),
	}, map[string]string{
		"repo/.fleet/workflows/fix.workflow.md":        workflowWith("command: {aliases: [sneak]}"),
		"repo/.fleet/workflows/quiet.workflow.md":      "broken",
		"repo/.fleet/workflows/own.workflow.md":        workflowWith("command: {aliases: [f, both]}"),
		"repo/.fleet/workflows/own.v2.workflow.md":     workflowWith("name: own"),
		"repo/.fleet/workflows/own.shadow.workflow.md": workflowWith("name: own"),
		"repo/.fleet/workflows/rival.workflow.md":      workflowWith("command: both"),
	})
	look := func(trust Trust) []string {
		o.Trust = trust
		c := Open(o)
		return []string{origin(c.Workflow("fix")), origin(c.Workflow("own")), origin(c.Command("f")), origin(c.Command("own")), origin(c.Command("sneak"))}
	}
	equal(t, "untrusted", look(Trust{}), []string{"bundled", "untrusted", "bundled", "untrusted", `unknown command "sneak"`})
	c := Open(o)
	equal(t, "broken and untrusted", origin(c.Workflow("quiet")), "bundled")
	equal(t, "no command", origin(c.Command("quiet")), `unknown command "quiet"`)
	equal(t, "conflict", origin(c.Command("both")), `.fleet/workflows/own.workflow.md:1:1: the command "both" is also defined by .fleet/workflows/rival.workflow.md; rename one of them`)
	equal(t, "trusted", look(Trust{Gates: new(true)}), []string{"project", "project", "project", "project", "project"})
	equal(t, "no commands", look(Trust{Gates: new(true), Commands: new(false)}), []string{"project", "project", "bundled", `unknown command "own"`, `unknown command "sneak"`})
}

func TestAllow(t *testing.T) {
	files := map[string]string{
		".fleet/gates/g.gate.md":         runGate,
		".fleet/workflows/w.workflow.md": workflowWith(""),
		".fleet/workflows/w/a.prompt.md": "Look.",
		".agents/skills/s/SKILL.md":      "---\nlicense: MIT\n---\n",
	}
	o := world(t, nil, nil)
	write(t, o.Dir, files)
	trusted := func(o Options) (names string) {
		for _, f := range Open(o).ProjectFiles() {
			if f.Trusted {
				names += f.Name + " "
			}
		}
		return names
	}
	equal(t, "before", trusted(o), "")
	allow(t, o)
	equal(t, "after", trusted(o), "w w/a s g ")

	linked := o
	linked.RepoRoot = filepath.Join(o.UserHome, "linked")
	linked.Dir = filepath.Join(linked.RepoRoot, ".agents")
	write(t, linked.RepoRoot, files)
	equal(t, "linked worktree", trusted(linked), "w w/a s g ")
	linked.RepoID = filepath.Join(linked.RepoRoot, ".git")
	equal(t, "other repository", trusted(linked), "")

	off := o
	off.Trust.Gates = new(false)
	equal(t, "switched off", trusted(off), "s ")
	if _, err := Open(off).Gate("g"); !is[*UntrustedError](err) {
		t.Errorf("got %v, want an UntrustedError", err)
	}

	shown := Open(o)
	shownFiles := shown.ProjectFiles()
	write(t, o.Dir, map[string]string{".fleet/gates/g.gate.md": runGate + "edit", ".fleet/gates/new.gate.md": runGate})
	check(t, shown.Allow(shownFiles))
	equal(t, "edited after it was shown", trusted(o), "w w/a s ")
	write(t, o.Dir, map[string]string{".fleet/workflows/w/a.prompt.md": "Leap."})
	equal(t, "prompt edited", trusted(o), "s ")
	check(t, os.Remove(filepath.Join(o.Dir, ".fleet/workflows/w/a.prompt.md")))
	equal(t, "prompt removed", trusted(o), "s ")
}

func TestProjectFilesStayInside(t *testing.T) {
	o := world(t, nil, map[string]string{
		"secret": runGate, "roles/r.role.md": emptyHead, "repo/inside": runGate,
		"repo/.fleet/gates/folder.gate.md/x": "", "repo/.fleet/workflows/w.workflow.md": workflowWith(""), "repo/.fleet/workflows/w/x": "",
	})
	for link, target := range map[string]string{
		"gates/out.gate.md": "secret", "gates/in.gate.md": "repo/inside", "gates/lost.gate.md": "nothing", "workflows/w/a.prompt.md": "secret", "roles": "roles",
	} {
		if err := os.Symlink(filepath.Join(o.UserHome, target), filepath.Join(o.Dir, ".fleet", link)); err != nil {
			t.Skip(err)
		}
	}
	o.Trust = Trust{Skills: new(true), Gates: new(true)}
	c := Open(o)
	escapes := ":1:1: cannot read this: a symbolic link leads out of " + filepath.ToSlash(o.Dir)
	equal(t, "inside", origin(c.Gate("in")), "project")
	equal(t, "outside", origin(c.Gate("out")), ".fleet/gates/out.gate.md"+escapes)
	equal(t, "dangling", origin(c.Gate("lost")), ".fleet/gates/lost.gate.md:1:1: cannot read this: it is a symbolic link that leads nowhere")
	equal(t, "not regular", origin(c.Gate("folder")), ".fleet/gates/folder.gate.md:1:1: cannot read this: it is not a regular file")
	equal(t, "prompt", origin(c.Workflow("w")), ".fleet/workflows/w/a.prompt.md"+escapes)
	equal(t, "folder", c.List(KindRole)[0].Problems.Error(), ".fleet/roles"+escapes)
}

func TestSkillOverrideWarns(t *testing.T) {
	o := world(t, map[string]string{
		"skills/a.skill.md": emptyHead, "skills/b.skill.md": emptyHead, "skills/c.skill.md": emptyHead,
		"roles/x.role.md": "---\nskills: [a, b, c]\n---\n", "roles/y.role.md": "---\nskills: [a, b]\n---\n",
	}, map[string]string{
		".fleet/skills/a/SKILL.md": emptyHead, ".fleet/skills/b.skill.md": "---\nallowOverride: true\n---\n", ".fleet/skills/c.skill.md": emptyHead,
	})
	for name, want := range map[string]int{"a": 1, "b": 0, "c": 0} {
		skill, err := Open(o).Skill(name)
		check(t, err)
		equal(t, name, len(skill.File.Warnings()), want)
	}
}

func TestLoadAndFrozen(t *testing.T) {
	o := world(t, map[string]string{"workflows/fix.workflow.md": workflowWith("")}, map[string]string{
		"repo/mine/fix.md":                      workflowWith(""),
		"repo/mine/fix/a.prompt.md":             "\nFrom a file.\n",
		"repo/mine/roles/r.md":                  "Help.",
		"repo/mine/x.v2.workflow.md":            "",
		"repo/.fleet/workflows/own.workflow.md": workflowWith(""),
	})
	c := Open(o)
	direct, err := c.Load("./mine/fix.md")
	check(t, err)
	role, err := c.Load("mine/roles/r.md")
	check(t, err)
	if _, err := c.Load("mine/none.md"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v, want ErrNotExist", err)
	}
	found, err := Files(filepath.Join(o.Dir, "mine"))
	check(t, err)
	equal(t, "files", found, []string{filepath.Join(o.Dir, "mine/roles/r.md"), filepath.Join(o.Dir, "mine/x.v2.workflow.md")})

	bundled, _ := c.Workflow("fix")
	own, _ := c.Workflow("own")
	stored, err := json.Marshal(append(direct.(*Workflow).Prompts, direct.Source(), role.Source(), bundled.File, own.File, own.File))
	check(t, err)
	check(t, os.RemoveAll(o.Dir))
	var files []*File
	check(t, json.Unmarshal(stored, &files))
	frozen := Frozen(files)
	again, err := frozen.Load(direct.Source().Path)
	check(t, err)
	equal(t, "direct workflow", again, direct)
	equal(t, "its prompt", again.(*Workflow).Stages[0].Prompt.Value, "From a file.")
	equal(t, "by name", []string{origin(frozen.Workflow("fix")), origin(frozen.Workflow("own")), origin(frozen.Role("r"))}, []string{"bundled", "untrusted", "path"})
}
