//go:build unix

package conformance

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/fleet/fleet/internal/modeltest"
	"github.com/fleet/fleet/internal/permission"
	"github.com/fleet/fleet/internal/proc"
	"github.com/fleet/fleet/internal/provider"
)

// An agent is what the suite must know of a provider.
type agent struct {
	name  string // FLEET_TEST_NAME holds the path of its CLI
	open  func(argv []string) provider.Provider
	model string
	// env returns the whole environment in which the CLI talks to r.model alone.
	// It may write settings under r.home.
	env func(r *rig) []string

	// These spell the model's tool calls. Paths are absolute.
	read  func(path string) modeltest.Reply
	write func(path, text string) modeltest.Reply
	shell func(command string) modeltest.Reply
	mcp   func(server, tool string) modeltest.Reply

	// hostile returns the files, by path in the workspace, that would have the CLI
	// run a program as a hook or MCP server, or send its requests to another URL.
	hostile func(program, url string) map[string]string
	// cannot says, by the name of a case, why it is left out. The table shows it.
	cannot map[string]string
}

// agents are added by their files' init.
var agents []agent

// A rig is an agent's real CLI in a fresh workspace, in front of a scripted model.
type rig struct {
	*testing.T
	provider.Request
	agent
	provider provider.Provider
	model    *modeltest.Server
	home     string
	heard    *witness
	note     string // what the table says of a pass, if not "yes"
}

func newRig(t *testing.T, a agent) *rig {
	r := &rig{T: t, agent: a, provider: a.open([]string{modeltest.Binary(t, a.name)}), home: t.TempDir(), heard: new(witness)}
	r.Request = provider.Request{Prompt: "go", Model: a.model, Dir: t.TempDir(), StateDir: t.TempDir(), Tag: rand.Text(), Log: r.heard, Listener: r.heard}
	r.as("coder")
	t.Cleanup(func() {
		if left := proc.Sweep(r.Tag); left > 0 {
			t.Errorf("%d processes were left", left)
		}
		if t.Failed() {
			t.Logf("transcript:\n%.5000s", r.heard.transcript())
		}
	})
	return r
}

func (r *rig) as(agentType string) { r.Profile, _ = permission.For(agentType) }

func (r *rig) script(replies ...modeltest.Reply) {
	r.model = modeltest.Start(replies...)
	r.Cleanup(r.model.Close)
	r.Env = r.env(r)
}

// try takes a turn. If meanwhile is not nil, it is called once the workspace has a file "started".
func (r *rig) try(meanwhile func(cancel func())) (provider.Reply, error) {
	ctx, cancel := context.WithTimeout(r.Context(), 2*time.Minute)
	var watcher sync.WaitGroup
	defer watcher.Wait()
	defer cancel()
	watcher.Go(func() {
		for ; meanwhile != nil && ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
			if r.file("started") != "" {
				meanwhile(cancel)
				return
			}
		}
	})
	return r.provider.Turn(ctx, r.Request)
}

func (r *rig) turn() provider.Reply {
	r.Helper()
	reply, err := r.try(nil)
	if err != nil {
		r.Fatal(err)
	}
	return reply
}

func (r *rig) fails(class provider.Class) provider.Error {
	r.Helper()
	_, err := r.try(nil)
	failure, ok := errors.AsType[*provider.Error](err)
	if !ok || failure.Class != class {
		r.Fatalf("got %#v, want class %d", err, class)
	}
	return *failure
}

func (r *rig) path(name string) string { return filepath.Join(r.Dir, name) }

// create writes a file, which may be run, and the folders above it.
func (r *rig) create(path, text string) {
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o700)); err != nil {
		r.Error(err)
	}
}

// file returns the text of a file in the workspace, or "".
func (r *rig) file(name string) string {
	data, _ := os.ReadFile(r.path(name))
	return string(data)
}

func (r *rig) sent(texts ...string) {
	r.Helper()
	r.model.Sent(r.T, texts...)
}

// A witness is a turn's Log and Listener.
type witness struct {
	mu     sync.Mutex
	log    bytes.Buffer
	tools  []int
	spent  provider.Spend
	failed []string
}

func (w *witness) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.log.Write(p)
}

func (w *witness) transcript() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.log.String()
}

func (w *witness) Tools(running int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.tools = append(w.tools, running)
}

func (w *witness) Spent(spend provider.Spend) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.spent = spend
}

func (w *witness) ServerFailed(name, _ string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.failed = append(w.failed, name)
}
