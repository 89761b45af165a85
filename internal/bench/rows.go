package bench

import (
	"fmt"
	"os/exec"
	"slices"
)

// A row is some work and its goals.
type row struct {
	name    string
	measure func(*bench) error
}

// A target is the most that fleet may take, as a multiple of what a peer does.
type target struct {
	peer  string
	times float64
}

func rows() []row {
	return []row{
		{"one", sideBySide("One stage", chain, 1, target{"go-task", 0.25}, target{"dagu", 0.25})},
		{"chain", sideBySide("Chain of 200", chain, 200, target{"make", 2})},
		{"long-chain", sideBySide("Chain of 2,000", chain, 2000, target{"make", 2})},
		{"fan-out", sideBySide("Fan-out of 1,000, 12 at once", fan, 1000, target{"make", 1.5}, target{"go-task", 1})},
		{"loop", sideBySide("Loop of 1,000 `set` visits", loop, 1000, target{"langgraph", 0.1})},
		{"ordinary", (*bench).ordinary},
		{"stages", atScale("Chain of 100,000", chain)},
		{"items", atScale("100,000 items", items)},
		{"expressions", (*bench).expressions},
		{"resume", (*bench).resume},
		{"stored", (*bench).stored},
		{"repository", (*bench).largeRepository},
	}
}

func sideBySide(title string, s shape, n int, targets ...target) func(*bench) error {
	return func(b *bench) error {
		timings, err := b.contest(work{s, b.size(n), nothing}, targets)
		if err != nil {
			return err
		}
		b.report.Contests = append(b.report.Contests, contest{title, timings})
		for _, t := range targets {
			g := goal{Work: title, Limit: t.times, Unit: "× " + t.peer}
			if i := slices.IndexFunc(timings, func(peer timing) bool { return peer.Program == t.peer }); i >= 0 {
				g = g.comparing(timings[0], timings[i])
			}
			b.report.add(g)
		}
		return nil
	}
}

// contest times all the programs that can do some work.
func (b *bench) contest(w work, targets []target) ([]timing, error) {
	var commands []command
	var durable []int
	for _, p := range b.programs {
		if w.shape == loop && !p.loops {
			continue
		} else if w.shape != loop {
			if err := b.prove(p, w); err != nil {
				return nil, err
			}
		}
		c, err := b.prepare(p, w)
		if err != nil {
			return nil, err
		}
		c.brief = p != b.programs[0] && !slices.ContainsFunc(targets, func(t target) bool { return t.peer == p.name })
		if p.durable {
			durable = append(durable, len(commands))
		}
		commands = append(commands, c)
	}
	timings, err := b.race(commands...)
	if err != nil {
		return nil, err
	}
	for _, i := range durable {
		kept, err := bytesUnder(commands[i].home())
		if err != nil {
			return nil, err
		}
		timings[i].KeptBytes = kept / int64(timings[i].Runs)
	}
	return timings, nil
}

// ordinary measures what a run costs beside time, in a new home.
func (b *bench) ordinary() error {
	const title = "Chain of 2,000"
	n := b.size(2000)
	c, err := b.prepare(b.programs[0], work{chain, n, nothing})
	if err != nil {
		return err
	}
	peak, err := b.peak(c)
	if err != nil {
		return err
	}
	kept, err := bytesUnder(c.home())
	if err != nil {
		return err
	}
	fromDisk, err := b.peakFromDisk(c)
	if err != nil {
		return err
	}
	syncs := goal{Work: title, Limit: 1.05, Unit: "fsyncs a stage", Detail: "it needs strace"}
	if _, err := exec.LookPath("strace"); err == nil {
		count, err := b.fsyncs(c)
		if err != nil {
			return err
		}
		syncs.Measured, syncs.Detail = float64(count)/float64(n), fmt.Sprint(count, " in all")
	}
	b.report.add(
		goal{Work: title, Limit: 40, Unit: "MiB", Measured: peak, Detail: "the binary as it was built"},
		goal{Work: title, Limit: 40, Unit: "MiB", Measured: fromDisk, Detail: "the binary read from disk"},
		syncs,
		goal{Work: title, Limit: 1024, Unit: "journal bytes a stage", Measured: float64(kept) / float64(n), Detail: bytesText(kept) + " in all"},
	)
	return nil
}

func atScale(title string, s shape) func(*bench) error {
	return func(b *bench) error {
		many, few := b.size(100_000), b.size(2000)
		large, err := b.prepare(b.programs[0], work{s, many, nothing})
		if err != nil {
			return err
		}
		small, err := b.prepare(b.programs[0], work{s, few, nothing})
		if err != nil {
			return err
		}
		timings, err := b.race(small, large)
		if err != nil {
			return err
		}
		b.report.add(
			goal{Work: title, Limit: 1.5, Unit: "× the cost of each at 2,000"}.comparing(timings[1].over(many), timings[0].over(few)),
			goal{Work: title, Limit: 500, Unit: "MiB", Measured: timings[1].PeakMiB},
		)
		return nil
	}
}
