//go:build unix

package command

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/fleet/fleet/internal/provider"
)

func request(t *testing.T) provider.Request {
	return provider.Request{Dir: t.TempDir(), StateDir: t.TempDir(), Env: []string{"PATH=" + os.Getenv("PATH")}, Log: io.Discard}
}

func shell(script string) provider.Provider { return New([]string{"sh", "-c", script}) }

func mustTurn(t *testing.T, script string, req provider.Request) provider.Reply {
	t.Helper()
	reply, err := shell(script).Turn(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func TestLargePromptArrivesWhole(t *testing.T) {
	req := request(t)
	req.System, req.Prompt = "role", strings.Repeat("$(touch x) ", 300_000)
	if reply := mustTurn(t, "cat; echo; echo", req); reply.Text != "role\n\n"+req.Prompt || reply.Priced {
		t.Errorf("got %.40q, priced %v", reply.Text, reply.Priced)
	}
}

func TestEnvironment(t *testing.T) {
	req := request(t)
	req.Env = append(req.Env, "FLEET_OUTPUT_SCHEMA=an outer run's")
	if reply := mustTurn(t, `echo "${FLEET_OUTPUT_SCHEMA-unset} $PWD"`, req); reply.Text != "unset "+req.Dir {
		t.Errorf("got %q", reply.Text)
	}
	req.Schema, req.Model, req.Effort = []byte("{}"), "m", "e"
	if reply := mustTurn(t, `cat "$FLEET_OUTPUT_SCHEMA"; echo " $FLEET_MODEL $FLEET_EFFORT"`, req); reply.Text != "{} m e" {
		t.Errorf("got %q", reply.Text)
	}
}

func TestConversation(t *testing.T) {
	converse := func() provider.Reply {
		req := request(t)
		for _, req.Prompt = range []string{"one\xff\n", "two"} {
			req.Session = mustTurn(t, "echo reply", req).Session
		}
		req.Prompt = "a turn that is given up"
		mustTurn(t, "cat", req)
		req.System, req.Prompt = "role", "three"
		return mustTurn(t, "cat", req)
	}
	const replied = "\n</earlier-prompt>\n<your-reply>\nreply\n</your-reply>\n\n"
	first := converse()
	if first.Text != "role\n\n<earlier-prompt>\none\xff\n"+replied+"<earlier-prompt>\ntwo"+replied+"three" || converse() != first {
		t.Errorf("got %q, or another reply the second time", first.Text)
	}
	req := request(t)
	req.Session = first.Session
	if _, err := shell("cat").Turn(t.Context(), req); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a lost conversation gave %v", err)
	}
}

func TestExit(t *testing.T) {
	reply, err := shell("echo partial; seq 100000 >&2; exit 3").Turn(t.Context(), request(t))
	failure, ok := errors.AsType[*provider.Error](err)
	if !ok || failure.Class != provider.Exit || failure.ExitCode != 3 || reply.Text != "partial" ||
		!strings.HasSuffix(failure.Message, "100000") || len(failure.Message) > 5000 {
		t.Errorf("got %q, %.100v", reply.Text, err)
	}
}

func TestReplyLimit(t *testing.T) {
	if _, err := shell("yes").Turn(t.Context(), request(t)); err == nil || !strings.Contains(err.Error(), "64 MiB") {
		t.Errorf("got %v", err)
	}
}

func TestTimeout(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := shell("sleep 999").Turn(ctx, request(t)); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestFailureClasses(t *testing.T) {
	const limit = "echo 'Limit reached, resets 3:20pm (UTC)'"
	for script, want := range map[string]provider.Class{
		"exit 75":                          provider.Transient,
		limit + "; exit 1":                 provider.Quota,
		limit + " >&2; exit 75":            provider.Quota,
		limit + "; echo FAIL; exit 1":      provider.Exit,
		"echo Disk quota exceeded; exit 1": provider.Exit,
	} {
		_, err := shell(script).Turn(t.Context(), request(t))
		got, _ := errors.AsType[*provider.Error](err)
		if got == nil || got.Class != want || want == provider.Quota && got.RetryAt.UTC().Format("15:04") != "15:20" {
			t.Errorf("%s: got %#v, want class %d", script, err, want)
		}
	}
	mustTurn(t, limit, request(t))
	_, err := New([]string{"no-such-program"}).Turn(t.Context(), request(t))
	if got, _ := errors.AsType[*provider.Error](err); got == nil || got.Class != provider.Unusable {
		t.Errorf("got %#v", err)
	}
}

func TestLauncherAndInstructions(t *testing.T) {
	req := request(t)
	req.System, req.Instructions, req.Prompt, req.LongContext = "role", "notes", "go", true
	req.Launcher = []string{"env", "LAUNCHED=yes"}
	reply := mustTurn(t, `cat; echo " $LAUNCHED $FLEET_LONG_CONTEXT"`, req)
	if reply.Text != "role\n\nnotes\n\ngo yes 1" {
		t.Errorf("got %q", reply.Text)
	}
}
