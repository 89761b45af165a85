package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// BenchmarkIdleDaemon reports the share of one core that fleet serve takes with 1,000 schedules, none of them due.
func BenchmarkIdleDaemon(b *testing.B) {
	fleet, dir := buildFleet(b), b.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "w.workflow.md"), []byte("---\nstages: [{ name: a, run: 'true' }]\n---\n"), 0o600); err != nil {
		b.Fatal(err)
	}
	month := time.Now().AddDate(0, 6, 0).Month()
	for i := range 1000 {
		timeCommand(b, dir, fleet, "schedule", "add", "--name", fmt.Sprint("s", i), fmt.Sprintf("%d %d 1 %d *", i%60, i/60, month), "w.workflow.md")
	}
	daemon := exec.Command(fleet, "serve")
	daemon.Dir, daemon.Env = dir, []string{"HOME=" + filepath.Join(dir, "home")}
	log, err := daemon.StderrPipe()
	if err == nil {
		err = daemon.Start()
	}
	if err != nil {
		b.Fatal(err)
	}
	defer func() { _, _ = daemon.Process.Kill(), daemon.Wait() }()
	for lines := bufio.NewScanner(log); !strings.Contains(lines.Text(), "firing"); {
		if !lines.Scan() {
			b.Fatal("the daemon ended")
		}
	}
	time.Sleep(time.Second)
	before := timeOnCPU(b, daemon.Process.Pid)
	for b.Loop() {
		time.Sleep(30 * time.Second)
	}
	b.ReportMetric(100*float64(timeOnCPU(b, daemon.Process.Pid)-before)/float64(b.Elapsed()), "%cpu")
}

// timeOnCPU adds up a process's threads, to the nanosecond.
func timeOnCPU(b *testing.B, pid int) (total time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	for _, thread := range threads {
		var spent time.Duration
		text, _ := os.ReadFile(thread)
		if _, err := fmt.Sscan(string(text), &spent); err != nil {
			b.Fatal(thread, err)
		}
		total += spent
	}
	if total == 0 {
		b.Fatal("/proc tells of no time on a CPU")
	}
	return total
}
