package bench

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// peak returns the MiB that one run of a command takes.
func (b *bench) peak(c command) (float64, error) {
	forgetOwnPeak()
	s, err := b.sample(c)
	return float64(s.peak) / (1 << 20), err
}

// peakFromDisk is peak for a copy of the program that has to be read from the disk, as after a restart.
// Linux caches a file that has just been written in larger pieces, and maps each piece whole.
func (b *bench) peakFromDisk(c command) (float64, error) {
	program, err := os.Open(c.argv[0])
	if err != nil {
		return 0, err
	}
	defer program.Close()
	dir, err := os.MkdirTemp(b.scratch, "from-disk")
	if err != nil {
		return 0, err
	}
	// It keeps its name, by which a test binary knows that it is to be fleet.
	twin, err := os.OpenFile(filepath.Join(dir, filepath.Base(c.argv[0])), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o700)
	if err != nil {
		return 0, err
	}
	_, err = io.Copy(twin, program)
	if err := errors.Join(err, twin.Sync(), uncache(twin), twin.Close()); err != nil {
		return 0, err
	}
	c.argv = append([]string{twin.Name()}, c.argv[1:]...)
	return b.peak(c)
}

// expressions measures the memory of stages that each compute from the one before.
func (b *bench) expressions() error {
	n := b.size(100_000)
	stages := "  - name: s0\n    set: { n: 0 }\n" + work{n: n - 1}.each("  - name: s@\n    set: { n: \"{{ stages.s^.output.n + 1 }}\" }\n")
	c, err := b.prepareWorkflow(stages + fmt.Sprintf("outputs: { counted: \"{{ stages.s%d.output.n + 1 }}\" }\n", n-1))
	if err != nil {
		return err
	}
	peak, err := b.peak(c.printing(fmt.Sprintf("counted: %d\n", n), 1))
	if err == nil {
		b.report.add(goal{Work: "100,000 stages, each with an expression", Limit: 500, Unit: "MiB", Measured: peak})
	}
	return err
}
