package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// BenchmarkChain runs a chain of /bin/true through the real binary, with its
// default durability, taking turns with GNU make on the same chain.
func BenchmarkChain(b *testing.B) {
	binary := buildFleet(b)
	for _, n := range []int{1, 200, 2000, 20000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			dir := writeChain(b, n)
			var fleet, gnu []time.Duration
			for b.Loop() {
				fleet = append(fleet, timeCommand(b, dir, binary, "run", "chain.workflow.md"))
				gnu = append(gnu, timeCommand(b, dir, "make", "-s", fmt.Sprint("s", n)))
			}
			b.ReportMetric(float64(median(fleet)), "ns/op")
			b.ReportMetric(float64(median(fleet).Microseconds())/float64(n), "µs/stage")
			b.ReportMetric(float64(median(gnu).Microseconds())/float64(n), "make-µs/stage")
			b.ReportMetric(float64(median(fleet))/float64(median(gnu)), "x-make")
		})
	}
}

func buildFleet(b *testing.B) string {
	binary := filepath.Join(b.TempDir(), "fleet")
	build := exec.Command("go", "build", "-o", binary, ".")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	return binary
}

func writeChain(b *testing.B, n int) (dir string) {
	var stages, rules strings.Builder
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&stages, "  - name: s%d\n    run: /bin/true\n", i)
		fmt.Fprintf(&rules, ".PHONY: s%d\ns%[1]d: s%d\n\t/bin/true\n", i, i-1)
	}
	dir = b.TempDir()
	for name, text := range map[string]string{"chain.workflow.md": "---\nstages:\n" + stages.String() + "---\n", "Makefile": rules.String() + ".PHONY: s0\n"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			b.Fatal(err)
		}
	}
	return dir
}

func timeCommand(b *testing.B, dir string, argv ...string) time.Duration {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + filepath.Join(dir, "home")}
	start := time.Now()
	if out, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("%v: %v\n%s", argv, err, out)
	}
	return time.Since(start)
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}
