//go:build unix

package coordinator

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/coordinator/wake"
	"github.com/fleet/fleet/internal/proc"
	"github.com/fleet/fleet/internal/runs"
)

// The agent acts on its prompt's last line. HOLD lasts until the file "release" exists.
const agentScript = `prompt=$(cat); last=${prompt##*$'\n'}
case $last in
  HOLD*) until [ -e "$FLEET_HOME/release" ]; do sleep 0.02; done ;;
  FAIL) exit 1 ;;
  'This is fleet'*) [ -e "$FLEET_HOME/broken" ] && exit 1; last="woken by $(grep -c '^<report>' <<< "$prompt") reports" ;;
esac
echo "heard $last"`

// A sitting is an open session and its events.
type sitting struct {
	*Session
	t      *testing.T
	past   []Event
	events <-chan Event
}

func newHost(t *testing.T, settings string, env ...string) *runs.Host {
	home := t.TempDir()
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("the agent is a bash script")
	}
	env = append(env, "PATH="+os.Getenv("PATH"), "HOME="+home, "FLEET_HOME="+home)
	write(t, home, "agent.sh", agentScript)
	write(t, home, "config.json", `{`+settings+`"sandbox": {"enabled": false}, "provider": "mine", "providers": {"mine": {"type": "command", "command": ["bash", "`+home+`/agent.sh"]}}}`)
	c, _, err := config.Load(nil, func(name string) string { return proc.Getenv(env, name) })
	if err != nil {
		t.Fatal(err)
	}
	h := runs.NewHost(c, dir, env)
	t.Cleanup(func() { _ = h.Close() })
	return h
}

func write(t *testing.T, dir, name, text string) {
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func sit(t *testing.T, h *runs.Host, resume string) sitting {
	s, err := Open(Options{Host: h, Resume: resume})
	if err != nil {
		t.Fatal(err)
	}
	past, events, cancel := s.Subscribe()
	t.Cleanup(func() { cancel(); _ = s.Close() })
	return sitting{s, t, past, events}
}

// expect reads on to an event. It may have come before the subscription.
func (s *sitting) expect(kind Kind, text string) Event {
	s.t.Helper()
	is := func(e Event) bool { return e.Kind == kind && strings.Contains(e.Text, text) }
	if i := slices.IndexFunc(s.past, is); i >= 0 {
		e := s.past[i]
		s.past = s.past[i+1:]
		return e
	}
	for e := range s.events {
		if s.t.Log(e.Kind, e.Text); is(e) {
			return e
		}
	}
	s.t.Fatalf("no %s event with %q", kind, text)
	return Event{}
}

func (s *sitting) release() { write(s.t, s.options.Host.Config.Home, "release", "") }

func (s *sitting) delegate(prompts ...string) {
	for _, prompt := range prompts {
		if _, err := s.spawnAgent(Job{Agent: "explorer", Prompt: prompt}, -1); err != nil {
			s.t.Fatal(err)
		}
	}
}

func TestQueuedPromptsSurviveLeaving(t *testing.T) {
	t.Parallel()
	h := newHost(t, `"resumeWindow": 0,`)
	s := sit(t, h, "")
	s.Submit("HOLD")
	s.expect(User, "HOLD")
	s.Submit("second")
	s.expect(Queued, "second")
	if _, err := Open(Options{Host: h, Resume: "last"}); err == nil || !strings.Contains(err.Error(), "open in another") {
		t.Errorf("opening it twice: %v", err)
	}
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	s = sit(t, h, "last")
	s.release()
	s.expect(User, "HOLD")
	s.expect(Reply, "heard HOLD")
	s.expect(Reply, "heard second")
}

func TestInterruptEndsOnlyTheTurn(t *testing.T) {
	t.Parallel()
	s := sit(t, newHost(t, ""), "")
	s.Submit("/ask HOLD")
	s.expect(WorkerChanged, "explorer: running") // a command is not in step with the prompts
	s.Submit("HOLD")
	s.expect(User, "HOLD")
	_ = s.await(t.Context(), func() bool { return s.Turn != nil })
	s.Submit("/stop")
	s.expect(Notice, "interrupted")
	s.expect(Idle, "")
	if s.Interrupt() || !s.Workers()[0].Active() {
		t.Errorf("still busy, or the worker has ended: %+v", s.Workers())
	}
}

func TestInterruptReachesATurnThatIsOnlyAnnounced(t *testing.T) {
	t.Parallel()
	s := sit(t, newHost(t, ""), "")
	s.Submit("first")
	s.expect(Idle, "")
	var announced *turn
	s.change(func() {
		s.Queue = []string{"second"}
		announced = s.begin(wake.Prompt)
	})
	if !s.Interrupt() {
		t.Fatal("it counts as idle")
	}
	s.takeTurn(announced)
	s.expect(Notice, "interrupted")
}

func TestPoolSendAndStop(t *testing.T) {
	t.Parallel()
	s := sit(t, newHost(t, `"maxWorkers": 1,`), "")
	s.Submit("/ask HOLD")
	s.expect(WorkerChanged, "explorer: running")
	s.Submit("/ask waits")
	s.expect(WorkerChanged, "explorer-2: pending")
	s.Submit("/ask never")
	s.expect(WorkerChanged, "explorer-3: pending")
	s.Submit("the coordinator needs no place")
	s.expect(Reply, "needs no place")
	s.Submit("/send explorer-2 early")
	s.expect(Output, "sent")
	s.Submit("/stop explorer-3")
	s.expect(WorkerChanged, "explorer-3: cancelled")
	s.Submit("/send explorer late")
	s.expect(Output, "sent")
	s.release()
	if err := s.await(t.Context(), func() bool { return s.workers[0].ended() && s.workers[1].ended() }); err != nil {
		t.Fatal(err)
	}
	if w := s.Workers(); w[0].Result != "heard late" || w[1].Result != "heard early" || w[2].Status != machine.Cancelled {
		t.Errorf("%+v", w)
	}
}

func TestOneWakeHearsEveryReport(t *testing.T) {
	t.Parallel()
	s := sit(t, newHost(t, ""), "")
	s.delegate("HOLD", "quick")
	s.expect(WorkerChanged, "explorer-2: succeeded")
	s.release()
	if e := s.expect(Reply, ""); e.Text != "heard woken by 2 reports" {
		t.Error(e.Text)
	}
}

func TestWakesThatFailLatchAndEscalate(t *testing.T) {
	t.Parallel()
	h := newHost(t, "", "AGENTS_FLEET_WAKE_ON_COMPLETION=0", "AGENTS_FLEET_IDLE_WITH_WORK_THRESHOLD_MS=1")
	write(t, h.Config.Home, "broken", "")
	s := sit(t, h, "")
	s.delegate("FAIL")
	for range 3 {
		s.expect(Notice, "idle with work outstanding")
		s.expect(Failure, "exited with code 1")
	}
	s.expect(Stuck, "no progress")
	s.Submit("hello")
	s.expect(Reply, "heard hello")
	if status := s.Status(); status.Stuck != "" || status.Usage.AgentCalls != 5 {
		t.Errorf("%+v", status)
	}
}

func TestAnswers(t *testing.T) {
	t.Parallel()
	h := newHost(t, "")
	s := sit(t, h, "")
	s.Submit("hello")
	s.expect(Reply, "hello")
	answered := make(chan string)
	go func() { answered <- s.ask(t.Context(), "Which?", []string{"a", "b"}) }()
	id := s.expect(QuestionOpened, "Which?").Question.ID
	if err := s.Answer(id, Answer{Choice: "b"}); err != nil || !strings.HasSuffix(<-answered, ": b") || s.Answer(id, Answer{Choice: "a"}) == nil {
		t.Errorf("the answer did not count just once: %v", err)
	}

	// One that the coordinator has stopped waiting for outlasts the process, and its answer is a prompt.
	over, cancel := context.WithCancel(t.Context())
	cancel()
	s.ask(over, "Why?", nil)
	_ = s.Close()
	s = sit(t, h, "last")
	if err := s.Answer(s.Questions()[0].ID, Answer{Comment: "because"}); err != nil {
		t.Fatal(err)
	}
	s.expect(Reply, `"Why?": because`)
}
