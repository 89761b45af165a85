//go:build linux

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/fleet/fleet/internal/bench"
)

// trial runs fleet-bench at its smallest.
func trial(t *testing.T, args ...string) (code int, stdout, stderr string) {
	binary, err := exec.LookPath("fleet")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := exec.LookPath("make"); err != nil {
		t.Skip("make is not on PATH")
	}
	var out, progress strings.Builder
	code = bench.Main(append([]string{"--fleet", binary, "--dir", t.TempDir(), "--shrink=5000", "--repeats=1"}, args...), &out, &progress)
	return code, out.String(), progress.String()
}

func TestBenchMeasuresEveryRow(t *testing.T) {
	page := filepath.Join(t.TempDir(), "page.md")
	const before, after = "above\n<!-- fleet-bench: begin -->\n", "<!-- fleet-bench: end -->\nbelow\n"
	writeFile(t, page, before+"stale\n"+after)
	code, tables, progress := trial(t, "--peers=make", "--write", page)
	if code != 0 {
		t.Fatalf("exit %d:\n%s", code, progress)
	}
	if written, _ := os.ReadFile(page); string(written) != before+tables+after {
		t.Errorf("the page is now:\n%s", written)
	}
	for _, row := range []string{
		`every size divided by 5000`,
		`One stage .* 0.25 × go-task +\| +\| not measured`,
		`Chain of 200 .* 2 × make +\| [\d.]+ +\| (met|missed)`,
		`journal bytes a stage +\| \d+ +\| missed`, // two stages do not pay for a database
		`100,000 items .* 500 MiB +\| [\d.]+ +\| met`,
		`each with an expression .* 500 MiB +\| [\d.]+ +\| met`,
		`40 MiB +\| [\d.]+ .* read from disk`,
		`Resume at the last .* \| (met|missed)`,
		"`show` with .* \\| (met|missed)",
		`50,000 files .* \| (met|missed)`,
		`Fan-out .* m?s \(1\), [\d.]+×`,
	} {
		if !regexp.MustCompile(row).MatchString(tables) {
			t.Errorf("no row matches %s in:\n%s", row, tables)
		}
	}
}

func TestBenchRefusesAPeerThatShirks(t *testing.T) {
	for script, want := range map[string]string{
		"exit 0":                          `printed "/bin/" 0 times, not 2`,
		"echo /bin/true /bin/true":        "make did not run a chain of 2",
		`test "$1" = --version || exit 3`: "ended with exit status 3",
	} {
		t.Run(want, func(t *testing.T) {
			dir := t.TempDir()
			if err := os.WriteFile(filepath.Join(dir, "make"), []byte("#!/bin/sh\n"+script), 0o700); err != nil {
				t.Fatal(err)
			}
			t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
			if code, _, progress := trial(t, "--peers=make", "--rows=chain"); code != 1 || !strings.Contains(progress, want) {
				t.Errorf("exit %d:\n%s", code, progress)
			}
		})
	}
}

func TestBenchRefusesBadUsage(t *testing.T) {
	for _, args := range [][]string{{"--rows=chian"}, {"--peers=cmake"}, {"--shrink=0"}, {"--write=main.go"}} {
		if code, _, progress := trial(t, args...); code != 2 || strings.Contains(progress, "measuring") {
			t.Errorf("%v: exit %d:\n%s", args, code, progress)
		}
	}
}
