// Package worker serves a Temporal task queue: it hosts runs' workflows, and
// does their steps in checkouts of its own, under its own settings.
package worker

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"go.temporal.io/sdk/activity"
	sdk "go.temporal.io/sdk/worker"

	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/runs"
	"github.com/fleet/fleet/internal/temporal/flow"
	"github.com/fleet/fleet/internal/temporal/items"
	"github.com/fleet/fleet/internal/temporal/link"
)

const (
	// stopTimeout is how long steps have to end and send their files, once the worker is told to stop.
	stopTimeout = time.Minute
	// stickyTimeout is how long a run's workflow waits for the worker that has it in memory.
	stickyTimeout = 2 * time.Second
	// beats is how many heartbeats are sent in the time that a run waits for one.
	beats = 6
	// unlimited is more activities than any run has at once.
	unlimited = 100_000
	// cachedRuns bounds the workflows that stay in memory, each with up to 8 MB of its record.
	cachedRuns = 500
)

// A Worker is one process's share of a task queue.
type Worker struct {
	link  *link.Link
	host  *runs.Host
	flags []config.Flag
	log   *slog.Logger
	// life ends when it has stopped, and stopping when it is told to.
	life, stopping context.Context

	queue string // its own
	dir   string
	seats chan struct{} // one for each agent or command

	mu     sync.Mutex
	guests map[string]func() (*guest, error)
}

// serve works until ctx ends. Flags are those that c was loaded with.
func serve(ctx context.Context, c *config.Config, flags []config.Flag, log *slog.Logger) (err error) {
	if len(c.Temporal.Repositories) == 0 {
		return runs.Usage(errors.New("this worker may work on no repository; list some with --repository, or as temporal.repositories in config.json"))
	}
	life, die := context.WithCancel(context.WithoutCancel(ctx))
	defer die()
	name, _ := os.Hostname() // it is only for people to read
	w := &Worker{
		flags: flags, log: log, life: life, stopping: ctx, queue: c.Temporal.TaskQueue + "@" + name + "-" + strings.ToLower(rand.Text()[:8]),
		seats: make(chan struct{}, c.MaxWorkers), guests: map[string]func() (*guest, error){},
	}
	leave, err := w.occupy(cmp.Or(c.Temporal.WorkDir, filepath.Clean(c.Home)+"-work"))
	if err != nil {
		return err
	}
	defer leave()
	w.host = runs.NewHost(c, w.dir, slices.DeleteFunc(os.Environ(), isForTemporal))
	w.link, err = link.Dial(ctx, link.Params{Settings: c.Temporal, Getenv: os.Getenv, Log: warnings{log.Handler()}, Codec: insist})
	if err != nil {
		return err
	}
	defer w.link.Close()

	sdk.SetStickyWorkflowCacheSize(cachedRuns)
	options := sdk.Options{
		MaxConcurrentActivityExecutionSize: c.MaxWorkers, WorkerStopTimeout: stopTimeout,
		DeadlockDetectionTimeout: flow.LongestTurn, StickyScheduleToStartTimeout: stickyTimeout, MaxHeartbeatThrottleInterval: c.Temporal.Heartbeat / beats,
	}
	shared := sdk.New(w.link.Client, c.Temporal.TaskQueue, options)
	flow.Workflows{Values: func(s flow.Spec) (flow.Values, error) { return w.values(s) }}.Register(shared)
	items.Register(shared)
	options.MaxConcurrentActivityExecutionSize, options.DisableWorkflowWorker = unlimited, true
	var stopped sync.WaitGroup
	defer stopped.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	for _, part := range []sdk.Worker{sdk.New(w.link.Client, w.queue, options), shared} {
		w.register(part)
		if err := part.Start(); err != nil {
			return err
		}
		stopped.Go(func() { <-ctx.Done(); part.Stop() })
	}
	log.Info("serving", "address", w.link.Settings.Address, "taskQueue", c.Temporal.TaskQueue, "ownQueue", w.queue, "folder", w.dir)
	<-ctx.Done()
	return nil
}

// occupy takes a folder for this worker alone, and empties what an earlier one left: all that counts is on the remotes.
func (w *Worker) occupy(dir string) (leave func(), err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	if dir, err = filepath.Abs(dir); err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, "fleet-worker.lock"))
	if free, err := lock.TryLock(); !free {
		return nil, cmp.Or(err, runs.Usage(fmt.Errorf("another worker uses %s; give each its own FLEET_HOME or temporal.workDir", dir)))
	}
	w.dir = filepath.Join(dir, "fleet-worker")
	leave = func() { _, _ = os.RemoveAll(w.dir), lock.Close() }
	return leave, errors.Join(os.RemoveAll(w.dir), os.Mkdir(w.dir, 0o700))
}

func (w *Worker) register(to sdk.ActivityRegistry) {
	for name, do := range map[string]any{
		flow.AdmitActivity: w.admit, flow.StepActivity: w.step, flow.MergeActivity: w.merge, flow.DiffActivity: w.diff,
		flow.SettleActivity: w.settle, flow.ReleaseActivity: w.release, flow.ClearActivity: w.clear,
	} {
		to.RegisterActivityWithOptions(do, activity.RegisterOptions{Name: name})
	}
}

// isForTemporal matches the variables that no step is given.
func isForTemporal(variable string) bool {
	return strings.HasPrefix(variable, "TEMPORAL_") || strings.HasPrefix(variable, "FLEET_TEMPORAL")
}
