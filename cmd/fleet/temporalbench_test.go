//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// benchSeats is the --max-workers of each worker of a benchmark.
const benchSeats = 4

// BenchmarkTemporal runs workflows on one development server. Waiting is a forEach over a
// workflow whose stage sleeps, which shows how workers add up. The others do nothing, and show what a step costs.
func BenchmarkTemporal(b *testing.B) {
	service := startTemporal(b)
	measure := func(name string, workers, steps int, stages string) {
		b.Run(name, func(b *testing.B) {
			must := func(err error) {
				if err != nil {
					b.Fatal(err)
				}
			}
			c, dir := service.cluster(b, b.Cleanup), b.TempDir()
			for file, text := range map[string]string{"w.workflow.md": stages, ".fleet/workflows/nap.workflow.md": "{ name: nap, run: sleep 2 }"} {
				must(os.MkdirAll(filepath.Dir(filepath.Join(dir, file)), 0o700))
				must(os.WriteFile(filepath.Join(dir, file), []byte("---\nstages:\n  - "+text+"\n---\n"), 0o600))
			}
			must(c.publish(dir))
			for n := range workers {
				must(c.start(fmt.Sprint("worker", n), c.env, "--repository", c.remote, "--max-workers", fmt.Sprint(benchSeats)))
			}
			for b.Loop() {
				run := exec.Command("sh", "-c", "fleet run w.workflow.md --trust-project-gates --max-workers 64")
				run.Dir, run.Env = dir, c.env
				if said, err := run.CombinedOutput(); err != nil {
					b.Fatalf("%v\n%s", err, said)
				}
			}
			b.ReportMetric(float64(steps*b.N)/b.Elapsed().Seconds(), "stages/s")
		})
	}
	for _, workers := range []int{1, 2, 4} {
		measure(fmt.Sprint("waiting/workers=", workers), workers, 48, "{ name: each, forEach: 1..48, workflow: nap }")
	}
	const again = ", onSuccess: { to: step, when: visit < %d, maxPasses: %[1]d } }"
	measure("chain", 1, 200, fmt.Sprintf("{ name: step, run: 'true'"+again, 200))
	measure("writing", 1, 100, fmt.Sprintf("{ name: step, run: echo >>file"+again, 100))
	measure("pure", 1, 20000, fmt.Sprintf("{ name: step, set: { n: 1 }"+again, 20000))
}
