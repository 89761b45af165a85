package bench

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	nothing   = "/bin/true"
	peerLimit = 90 * time.Second
	// maxProved keeps the proof from doubling what a slow peer costs.
	maxProved = 200
)

// repository returns a new git repository with these files committed.
func (b *bench) repository(files map[string]string) (dir string, err error) {
	if dir, err = os.MkdirTemp(b.scratch, ""); err != nil {
		return "", err
	}
	for name, text := range files {
		if err := writeFile(filepath.Join(dir, name), text); err != nil {
			return "", err
		}
	}
	git := command{dir: dir, argv: []string{"git"}}
	_, err = b.do(git.with("init", "-q"), git.with("add", "-A"),
		git.with("-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "maintenance.auto=false", "commit", "-qm", "Add the work"))
	return dir, err
}

func writeFile(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o600)
}

// prepare returns the command that has a program do some work, in a repository and a home of its own.
func (b *bench) prepare(p *program, w work) (command, error) {
	file, text, args := p.define(w)
	dir, err := b.repository(map[string]string{file: text})
	c := command{name: p.name, dir: dir, argv: append([]string{p.binary}, args...)}
	if p != b.programs[0] {
		c.limit = peerLimit
	}
	if w.shape == loop {
		return c.printing(fmt.Sprintf("counted: %d\n", w.n), 1), err
	} else if p.tally != "" {
		return c.printing(p.tally, w.n), err
	}
	return c, err
}

// prepareWorkflow is prepare for work that only fleet is given.
func (b *bench) prepareWorkflow(stages string) (command, error) {
	dir, err := b.repository(map[string]string{workflowFile: workflow(stages)})
	return command{name: "fleet", dir: dir, argv: []string{b.Fleet, "run", workflowFile}}, err
}

// prove gives a program commands that leave a trace, as those that are timed do
// not. Each must have run once, and those of a chain in order.
func (b *bench) prove(p *program, w work) error {
	witness := filepath.Join(b.scratch, "witness")
	trace := witness + ".trace"
	w.n, w.script = min(w.n, maxProved), "/bin/sh "+witness+" @"
	if err := writeFile(witness, `echo "$1" >> "$0.trace"`); err != nil {
		return err
	}
	defer os.Remove(trace)
	c, err := b.prepare(p, w)
	if err == nil {
		_, err = b.do(c)
	}
	if err != nil {
		return err
	}
	traced, _ := os.ReadFile(trace) // there is none if nothing ran
	got, want := strings.Fields(string(traced)), strings.Fields(w.each("@ "))
	if w.shape == fan {
		slices.Sort(got)
		slices.Sort(want)
	}
	if !slices.Equal(got, want) {
		return fmt.Errorf("%s did not run a %s of %d as it was written; it ran %v", p.name, w.shape, w.n, got)
	}
	return nil
}

// fsyncs counts those of one run of a command.
func (b *bench) fsyncs(c command) (total int, err error) {
	counts := filepath.Join(b.scratch, "fsyncs")
	c.argv = append([]string{"strace", "--follow-forks", "--seccomp-bpf", "--summary-only", "--trace=fsync,fdatasync,sync_file_range,syncfs", "-o", counts}, c.argv...)
	if _, err := b.do(c); err != nil {
		return 0, err
	}
	summary, err := os.ReadFile(counts)
	for line := range strings.Lines(string(summary)) {
		if columns := strings.Fields(line); strings.HasSuffix(line, " total\n") {
			return strconv.Atoi(columns[3])
		}
	}
	return 0, err
}

// bytesUnder adds up the sizes of a folder's files.
func bytesUnder(dir string) (total int64, err error) {
	err = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().IsRegular() {
			total += info.Size()
		}
		return err
	})
	return total, err
}
