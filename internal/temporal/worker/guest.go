package worker

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/permission"
	"github.com/fleet/fleet/internal/proc"
	"github.com/fleet/fleet/internal/runs"
	"github.com/fleet/fleet/internal/tasks"
	"github.com/fleet/fleet/internal/temporal/ferry"
	"github.com/fleet/fleet/internal/temporal/flow"
	"github.com/fleet/fleet/internal/temporal/items"
	"github.com/fleet/fleet/internal/temporal/vault"
	"github.com/fleet/fleet/internal/workspace"
)

// A guest is a run that this worker has agreed to work on.
type guest struct {
	spec   flow.Spec
	config *config.Config // the worker's, under the run's flags
	env    []string
	policy permission.Policy
	plan   *plan.Plan // compiled under that
	with   map[string]any
	values *vault.Values
	claims *claims
	tasks  tasks.Store
	cache  ferry.Repo
	dir    string

	mu      sync.Mutex
	folders map[int]*folder // by slot
}

func refuse(err error) error {
	return temporal.NewNonRetryableApplicationError(err.Error(), flow.Refused, nil)
}

// lists reports whether a repository is among some patterns. A last .git or slash makes no difference.
func lists(patterns []string, repository string) bool {
	bare := func(address string) string { return strings.TrimSuffix(strings.TrimRight(address, "/"), ".git") }
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, _ := path.Match(bare(pattern), bare(repository)) // a broken pattern matches only itself
		return bare(pattern) == bare(repository) || matches && !strings.Contains(repository, "..") && !strings.ContainsAny(repository, "#?%\\")
	})
}

func (w *Worker) cache(s flow.Spec) ferry.Repo {
	name := fmt.Sprintf("%.8x.git", sha256.Sum256([]byte(s.Repository)))
	cache := s.Ferry(filepath.Join(w.dir, "repositories", name))
	cache.Cache = true
	return cache
}

// values is the only way to a run's repository or bucket, for its workflow too.
func (w *Worker) values(s flow.Spec) (*vault.Values, error) {
	if !lists(w.link.Settings.Repositories, s.Repository) {
		return nil, fmt.Errorf("%s is not among the worker's temporal.repositories", s.Repository)
	} else if id := regexp.MustCompile(`^[0-9a-f]{12}$`); !id.MatchString(s.Run) || !id.MatchString(s.Shelf) || !filepath.IsLocal(s.Prefix+".") {
		return nil, errors.New("the run's id or folder is not one that fleet gives")
	}
	return w.link.Values(w.life, s, w.cache(s))
}

// guest returns the run that an activity is for.
func (w *Worker) guest(ctx context.Context) (*guest, error) {
	run := activity.GetInfo(ctx).WorkflowExecution.ID
	w.mu.Lock()
	if w.guests[run] == nil {
		w.guests[run] = sync.OnceValues(func() (*guest, error) { return w.receive(run) })
	}
	receive := w.guests[run]
	w.mu.Unlock()
	g, err := receive()
	if err != nil {
		w.log.Warn("cannot work on a run", "run", run, "why", err)
		w.dismiss(run)
	}
	return g, err
}

func (w *Worker) dismiss(run string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.guests, run)
}

// receive holds a run to the worker's own settings.
func (w *Worker) receive(run string) (_ *guest, err error) {
	g := &guest{env: w.host.Env, folders: map[int]*folder{}}
	if g.spec, err = w.link.Spec(w.life, run); err != nil {
		return nil, err
	}
	if g.values, err = w.values(g.spec); err == nil {
		g.config, err = w.host.ConfigFor(w.flags, g.spec.Flags)
	}
	if err != nil {
		return nil, refuse(err)
	}
	g.cache, g.dir = w.cache(g.spec), filepath.Join(w.dir, "runs", g.spec.Run)
	project := items.Project{Client: w.link.Client, Queue: w.link.Settings.TaskQueue, Repository: g.spec.Repository, Prefix: g.spec.Prefix}
	g.claims, g.tasks = &claims{ctx: w.stopping, run: run, book: project.Book()}, project.Tasks(w.life)
	g.config.Worktrees.Directory = ".worktrees" // one for a conflict goes with its checkout
	host := runs.NewHost(g.config, w.dir, g.env)
	g.policy = host.Policy()
	inputs, err := (&value.Decoder{Blobs: g.values}).Decode(g.spec.Inputs)
	if g.with = plan.InputsOf(inputs).With; err == nil {
		g.plan, err = g.spec.Plan(g.values, g.policy)
	}
	if _, broken := errors.AsType[definitions.Problems](err); err != nil && !broken {
		return nil, err
	} else if err == nil {
		err = errors.Join(g.plan.Refusals.Sorted().Err(), g.run(host, w.dir, journal.Header{}).Check(g.config))
	}
	if err != nil {
		return nil, refuse(err)
	}
	w.log.Info("working on a run", "run", run, "workflow", g.spec.Workflow, "repository", g.spec.Repository)
	return g, nil
}

// run returns the run as it is in a host's folder. Its state is kept under home.
func (g *guest) run(host *runs.Host, home string, h journal.Header) *runs.Run {
	h.Workspace, h.Flags = host.Dir, g.spec.Flags
	return host.Elsewhere(journal.Elsewhere(home, g.spec.Run, h), g.plan, g.with, nil)
}

// remove deletes what the worker holds of the run.
func (g *guest) remove(ctx context.Context) error {
	proc.Sweep(g.spec.Run)
	_ = workspace.DropRefs(ctx, g.cache.GitDir, []string{g.spec.Run}) // they only take room
	return os.RemoveAll(g.dir)
}
