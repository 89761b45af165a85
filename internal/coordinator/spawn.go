package coordinator

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/fleet/fleet/internal/runs"
	"github.com/fleet/fleet/internal/suggest"
)

// Spawn starts a worker.
func (s *Session) Spawn(job Job) (Worker, error) { return s.spawnAgent(job, 0) }

func (job Job) solo() runs.Solo {
	return runs.Solo{Workflow: "worker", Agent: job.Agent, Prompt: job.Prompt, Model: job.Model, Apart: true}
}

func (s *Session) spawnAgent(job Job, turn int) (now Worker, err error) {
	if job.Agent = cmp.Or(job.Agent, "general-purpose"); strings.TrimSpace(job.Prompt) == "" {
		return now, usagef("a worker needs a prompt")
	}
	if again, found := s.recall(turn, func(w *worker) bool { return w.Job != nil && *w.Job == job }); found {
		return again, nil
	}
	onlyReads, err := s.checkJob(job)
	if err != nil {
		return now, err
	}
	w := &worker{Worker: Worker{Name: s.reserve(cmp.Or(job.Name, job.Agent)), Agent: job.Agent, Task: job.Prompt}, Job: &job, Turn: turn, OnlyReads: onlyReads}
	s.change(func() {
		s.enlist(w)
		err, now = s.queue(w), w.Worker
	})
	return now, err
}

// retake is called as the agent begins a turn. One that a crash or a provider's
// fault cut short begins again, and will ask again for the workers that it started.
func (s *Session) retake(t *turn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, w := range s.workers {
		w.forgotten = w.Turn == t.Serial
	}
}

// recall gives a turn, once, a worker that it has forgotten starting.
func (s *Session) recall(turn int, same func(*worker) bool) (_ Worker, found bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, w := range s.workers {
		if w.forgotten && w.Turn == turn && same(w) {
			w.forgotten = false
			return w.Worker, true
		}
	}
	return Worker{}, false
}

func (s *Session) checkJob(job Job) (onlyReads bool, err error) {
	h, err := s.host("")
	if err != nil {
		return false, err
	}
	crew, err := crewOf(h)
	if err != nil {
		return false, err
	}
	p, err := h.CompileSolo(job.solo())
	if err == nil {
		return !runs.SoloAgent(p).Role.Profile.Writes(), nil
	}
	var names []string
	for _, a := range agentsOf(h, crew) {
		names = append(names, a.name)
	}
	if _, lookup := h.Catalog.Role(job.Agent); isNotFound(lookup) && !slices.Contains(names, job.Agent) {
		err = usagef("there is no agent %q%s", job.Agent, suggest.Hint(job.Agent, names))
	}
	return false, err
}

// spawnCommand makes a worker of a command that drives a run. If there is room
// for it, it begins at once, so that one that is refused leaves no worker.
func (s *Session) spawnCommand(name string, words []string, loop bool, turn int) (now Worker, err error) {
	if again, found := s.recall(turn, func(w *worker) bool { return slices.Equal(w.Words, words) }); found {
		return again, nil
	}
	w := &worker{Worker: Worker{Name: s.reserve(name), Workflow: name, Loop: loop, Task: shellquote.Join(words...)}, Words: words, Turn: turn}
	pool := s.poolOf(w)
	select {
	case pool <- struct{}{}:
	default:
		s.change(func() {
			s.enlist(w)
			err, now = s.queue(w), w.Worker
		})
		return now, err
	}
	started, err := s.call(words).Start(s.options.Host.Config.Home, s.starter(w.Name))
	known, _, unknown := s.worker(started.Run)
	if err != nil || unknown == nil { // it carries on a run that is a worker already
		s.change(func() { delete(s.reserved, w.Name) })
		w = known
	} else {
		s.change(func() { s.enlist(w) })
	}
	if err != nil {
		<-pool
		return now, err
	}
	s.adopt(w, started, func() { <-pool })
	_, now, err = s.worker(w.Name)
	return now, err
}
