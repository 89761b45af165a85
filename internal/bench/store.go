package bench

import (
	"runtime"

	"golang.org/x/sync/errgroup"
)

// crash is a last stage that kills its own fleet. So a resume's whole process
// is the time to the next stage, and can be repeated.
const crash = "  - name: crash\n    run: kill -9 $PPID\n"

func (b *bench) resume() error {
	for _, run := range []struct{ title, stages string }{
		{"Resume after 100,000 events of a loop", countingStage(b.size(50_000))}, // a visit is a result and a route
		{"Resume at the last of 100,000 stages", work{n: b.size(99_999)}.each("  - name: s@\n    set: { n: @ }\n")},
	} {
		first, err := b.prepareWorkflow(run.stages + crash)
		if err != nil {
			return err
		}
		again := first.with("resume", "last").printing("crash was interrupted", 1)
		first.killed, again.killed = true, true
		if _, err := b.do(first); err != nil {
			return err
		}
		timings, err := b.race(again)
		if err != nil {
			return err
		}
		b.report.add(goal{Work: run.title, Limit: 1, Unit: "s", Measured: timings[0].Seconds, Detail: timings[0].String()})
	}
	return nil
}

// stored compares a home that real runs have filled with one that holds the single run that show needs.
func (b *bench) stored() error {
	var homes [2]command
	for i, runs := range []int{b.size(10_000), 1} {
		c, err := b.prepare(b.programs[0], work{chain, 1, nothing})
		if err != nil {
			return err
		}
		filling, ctx := errgroup.WithContext(b.ctx)
		filling.SetLimit(2 * runtime.NumCPU()) // each spends some of its time waiting for the disk
		for ; runs > 0 && ctx.Err() == nil; runs-- {
			filling.Go(func() error {
				_, err := b.do(c)
				return err
			})
		}
		if err := filling.Wait(); err != nil {
			return err
		}
		homes[i] = c
	}
	for _, args := range [][]string{{"runs"}, {"show", "last"}, {"run", workflowFile}} {
		timings, err := b.race(homes[0].with(args...).printing("succeeded", 1), homes[1].with(args...).printing("succeeded", 1))
		if err != nil {
			return err
		}
		b.report.add(goal{Work: "`" + args[0] + "` with 10,000 runs stored", Limit: 1.5, Unit: "× a new store"}.comparing(timings[0], timings[1]))
	}
	return nil
}
