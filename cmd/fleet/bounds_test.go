package main

import (
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func needsProc(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it reads fleet's memory from /proc")
	} else if testing.Short() {
		t.Skip("the short run is under the race detector, which has memory of its own")
	}
}

// TestEnduranceOfAFlood has a stage print more than fleet may keep in memory or on disk.
func TestEnduranceOfAFlood(t *testing.T) {
	needsProc(t)
	t.Parallel()
	const mostKiB, logMiB = 160 << 10, 50
	v := newVictim(t, pathWithoutAgents(t)).with("endurance/home")
	report := v.fleet("run", "flood", "--json", fmt.Sprint("--mib=", size(0, 256, 2048))).expect(0).report()
	peak, _ := report.Outputs["peak"].(float64)
	var stored int
	_, err := fmt.Sscan(v.shell(v.home, "find . -type f -exec cat {} + | wc -c"), &stored)
	v.check(err)
	t.Logf("fleet needed %.0f MiB of memory, and stored %d MiB", peak/1024, stored>>20)
	if peak == 0 || peak > mostKiB || stored>>20 > logMiB || report.Outputs["end"] != "ending" {
		t.Errorf("that is too much, or the stage's text ends with %q", report.Outputs["end"])
	}
	if ends := v.shell(v.dir, "fleet logs last print > log; head -n 2 log; tail -c 7 log; grep -c 'bytes were left out' log"); ends != "==> print\nbeginning\nending\n1\n" {
		t.Errorf("the log has %q", ends)
	}
}

// TestEnduranceOfTicks holds the end of a long loop against its beginning.
func TestEnduranceOfTicks(t *testing.T) {
	needsProc(t)
	t.Parallel()
	v, ticks := newVictim(t, pathWithoutAgents(t)).with("endurance/home"), size(0, 400, 10_000)
	goroutinesAfter := func(ticks int) int {
		dump := v.fleet("run", "ticks", fmt.Sprint("--ticks=", ticks)).expect(2).stderr
		// The runtime's own workers come and go.
		own := regexp.MustCompile(`(?m)^created by runtime\.`)
		return strings.Count(dump, "\ncreated by ") - len(own.FindAllString(dump, -1))
	}
	few, many := goroutinesAfter(20), goroutinesAfter(ticks)
	var memory, descriptors []int
	for _, sample := range v.recorded("samples")[1:] {
		var kib, open int
		_, err := fmt.Sscan(sample, &kib, &open)
		v.check(err)
		memory, descriptors = append(memory, kib), append(descriptors, open)
	}
	n := len(memory)
	if n != ticks/20 {
		t.Fatalf("%d ticks left %d samples", ticks, n)
	}
	// The least of a stretch is what is held, and not what waits to be collected or closed. The first quarter fills caches.
	change := func(samples []int) (early, late int) {
		return slices.Min(samples[n/4 : n/2]), slices.Min(samples[3*n/4:])
	}
	earlyKiB, lateKiB := change(memory)
	earlyOpen, lateOpen := change(descriptors)
	t.Logf("over %d ticks: memory %d KiB to %d, descriptors %d to %d, goroutines %d to %d", ticks, earlyKiB, lateKiB, earlyOpen, lateOpen, few, many)
	if few == 0 || many > few+2 || lateOpen > earlyOpen || lateKiB > earlyKiB+size(0, 8, 3)<<10 { // a short loop is still filling caches
		t.Error("something grows")
	}
}
