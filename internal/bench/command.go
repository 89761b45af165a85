package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// A command is a process to be timed. It runs in dir, with a home of its own beside that.
type command struct {
	name  string
	dir   string
	argv  []string
	limit time.Duration // 0 for none
	// brief halves the time spent on it, as no goal rests on its figure.
	brief bool
	// killed says that it is to end by a signal, and not by exiting with 0.
	killed bool
	// It must print tally at least this many times.
	tally string
	times int
}

func (c command) home() string { return c.dir + ".home" }

// with returns the same program in the same place, given other arguments.
func (c command) with(args ...string) command {
	return command{name: c.name, dir: c.dir, argv: append(c.argv[:1:1], args...)}
}

func (c command) printing(tally string, times int) command {
	c.tally, c.times = tally, times
	return c
}

// A sample is one run of a command.
type sample struct {
	took   time.Duration
	peak   int64 // bytes
	output string
}

var errTooSlow = errors.New("it ran out of time")

// sample runs a command and checks how it ended. Output goes to a file, so that nothing here runs meanwhile.
func (b *bench) sample(c command) (s sample, err error) {
	if err := os.MkdirAll(c.home(), 0o700); err != nil {
		return s, err
	}
	log, err := os.CreateTemp(b.scratch, "output-")
	if err != nil {
		return s, err
	}
	defer os.Remove(log.Name())
	defer log.Close()
	ctx := b.ctx
	if c.limit > 0 {
		var stop func()
		ctx, stop = context.WithTimeoutCause(ctx, c.limit, errTooSlow)
		defer stop()
	}
	cmd := exec.CommandContext(ctx, c.argv[0], c.argv[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = c.dir, log, log
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + c.home(), "DO_NOT_TRACK=1"}

	start := time.Now()
	err = cmd.Run()
	s.took = time.Since(start)
	if ctx.Err() != nil {
		return s, context.Cause(ctx)
	} else if cmd.ProcessState == nil {
		return s, err
	}
	output, err := os.ReadFile(log.Name())
	s.peak, s.output = peakMemory(cmd.ProcessState), string(output)
	return s, errors.Join(err, c.check(cmd.ProcessState, s.output))
}

func (c command) check(state *os.ProcessState, output string) error {
	var fault string
	switch got := strings.Count(output, c.tally); {
	case c.killed && state.Exited(), !c.killed && !state.Success():
		fault = "ended with " + state.String()
	case got < c.times:
		fault = fmt.Sprintf("printed %q %d times, not %d", c.tally, got, c.times)
	default:
		return nil
	}
	return fmt.Errorf("%s %s, after:\n%s", strings.Join(c.argv, " "), fault, output[max(0, len(output)-1000):])
}

// do runs commands that are not timed, and returns what the last one printed.
func (b *bench) do(commands ...command) (output string, err error) {
	for _, c := range commands {
		s, err := b.sample(c)
		if output = s.output; err != nil {
			return "", err
		}
	}
	return output, nil
}

// race times commands in turn, so that a change in the machine's load falls on all alike.
func (b *bench) race(commands ...command) ([]timing, error) {
	timings := make([]timing, len(commands))
	times, spent := make([][]time.Duration, len(commands)), make([]time.Duration, len(commands))
	for round := range b.Repeats {
		for i, c := range commands {
			t := &timings[i]
			if round > 0 && (spent[i] >= b.Spend || c.brief && spent[i] >= b.Spend/2) || t.Unfinished {
				continue
			}
			forgetOwnPeak()
			s, err := b.sample(c)
			if t.Unfinished = errors.Is(err, errTooSlow); err != nil && !t.Unfinished {
				return nil, err
			}
			times[i], spent[i] = append(times[i], s.took), spent[i]+s.took
			t.Program, t.Runs, t.Seconds, t.PeakMiB = c.name, len(times[i]), median(times[i]).Seconds(), max(t.PeakMiB, float64(s.peak)/(1<<20))
		}
	}
	return timings, nil
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return (times[(len(times)-1)/2] + times[len(times)/2]) / 2
}
