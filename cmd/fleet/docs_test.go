package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func manual(t *testing.T) map[string]string {
	paths, err := filepath.Glob("../../docs/*.md")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no pages: %v", err)
	}
	pages := map[string]string{}
	for _, path := range append(paths, "../../README.md", "../../CHANGELOG.md", "../../CONTRIBUTING.md", "../../SECURITY.md", "../../bundled/skills/fleet-workflows/SKILL.md") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages[path] = string(text)
	}
	return pages
}

func succeeds(t *testing.T, dir string, args ...string) {
	t.Helper()
	cmd := exec.Command("fleet", args...)
	cmd.Dir, cmd.Env = dir, cleanEnvironment(t, os.Getenv("PATH"))
	if out, err := cmd.CombinedOutput(); err != nil || strings.Contains(string(out), ": warning: ") {
		t.Errorf("fleet %s: %v\n%s", strings.Join(args, " "), err, out)
	}
}

// TestDefinitionsInTheManual checks each markdown block as a workflow, and
// each block whose fence names a file as that file of a tier. It runs the tests among them.
func TestDefinitionsInTheManual(t *testing.T) {
	fence := regexp.MustCompile("(?ms)^```(markdown|yaml) ?(\\S*)\n(.*?)^```$")
	for page, text := range manual(t) {
		dir, files, tests := t.TempDir(), 0, 0
		for i, block := range fence.FindAllStringSubmatch(text, -1) {
			name := block[2]
			if name == "" && block[1] == "yaml" {
				continue // a few keys, not a whole file
			} else if name == "" {
				name = fmt.Sprintf("workflows/block%d.workflow.md", i+1)
			}
			path := filepath.Join(dir, ".fleet", name)
			if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(path, []byte(block[3]), 0o600); err != nil {
				t.Fatal(err)
			}
			if files++; block[1] == "yaml" {
				tests++
			}
		}
		if files > 0 {
			t.Run(filepath.Base(page), func(t *testing.T) {
				if succeeds(t, dir, "check"); tests > 0 {
					succeeds(t, dir, "test")
				}
			})
		}
	}
}

func TestExamples(t *testing.T) {
	files, _ := filepath.Glob("../../examples/*.md")
	succeeds(t, ".", append([]string{"check"}, files...)...)
	succeeds(t, ".", append([]string{"test", "--require-coverage"}, files...)...)
	succeeds(t, "../../examples/best-of-three", "check") // a project, as one of its workflows calls the other
	succeeds(t, "../../examples/best-of-three", "test", "--require-coverage")
}

func TestLinksInTheManual(t *testing.T) {
	link, heading := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`), regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation := regexp.MustCompile(`[^\w -]`)
	pages := manual(t)
	for page, text := range pages {
		for _, match := range link.FindAllStringSubmatch(text, -1) {
			target := page
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(page), match[1])
			}
			_, err := os.Stat(target)
			found := err == nil && match[2] == ""
			for _, h := range heading.FindAllStringSubmatch(pages[target], -1) {
				found = found || strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == match[2]
			}
			if !found {
				t.Errorf("%s: the link %s leads nowhere", page, match[0][1:])
			}
		}
	}
}
