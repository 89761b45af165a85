//go:build unix

package claude_test

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/fleet/fleet/internal/provider"
	"github.com/fleet/fleet/internal/provider/claude"
)

const printResult = `echo '{"type":"result","subtype":"success","result":"done","session_id":"s"}'`

// fake runs a turn against a shell script in the CLI's place.
func fake(ctx context.Context, t *testing.T, script string) (provider.Reply, *transcript, error) {
	log := new(transcript)
	reply, err := fakeWith(ctx, t, script, log)
	return reply, log, err
}

func fakeWith(ctx context.Context, t *testing.T, script string, log io.Writer) (provider.Reply, error) {
	return claude.New([]string{"sh", "-c", script}).Turn(ctx, provider.Request{
		Dir: t.TempDir(), StateDir: t.TempDir(), Env: []string{"PATH=" + os.Getenv("PATH")}, Log: log,
	})
}

// An alarm is a writer that is called at each write.
type alarm func()

func (ring alarm) Write(p []byte) (int, error) {
	ring()
	return len(p), nil
}

func TestStreamFaults(t *testing.T) {
	for name, c := range map[string]struct{ script, failure string }{
		"70 MB line":       {`printf '{"type":"x","y":"'; head -c 70000000 /dev/zero | tr '\0' a; echo '"}';` + printResult, ""},
		"noise":            {`echo hello; echo '[1]'; echo '{"type":"user","message":{"content":"x"}}';` + printResult, ""},
		"half a result":    {`printf '{"type":"result","subtype":"success","result":"do'`, "ended before its result"},
		"no result":        {`echo '{"type":"system"}'`, "ended before its result"},
		"empty result":     {`echo '{"type":"result"}'`, "claude failed"},
		"crash":            {`echo broken >&2; exit 3`, "code 3: broken"},
		"result and crash": {printResult + `; exit 3`, "code 3"},
		"subscription limit": {`echo '{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":99999999999}}'
			echo '{"type":"result","subtype":"success","is_error":true,"api_error_status":429}'`, "usage limit"},
		"long quota wait": {`echo '{"type":"system","subtype":"api_retry","attempt":1,"error_status":429,"retry_delay_ms":7200000}'
			grep -q interrupt`, "try again in 2h"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			reply, _, err := fake(t.Context(), t, c.script)
			if c.failure == "" && (err != nil || reply.Text != "done") || c.failure != "" && (err == nil || !strings.Contains(err.Error(), c.failure)) {
				t.Errorf("got %+v, %v; want failure %q", reply, err, c.failure)
			}
		})
	}
}

func TestOneEventThenSilence(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	log := new(transcript)
	_, err := fakeWith(ctx, t, `echo '{"type":"stream_event"}'; sleep 999`, io.MultiWriter(log, alarm(cancel)))
	if !errors.Is(err, context.Canceled) || log.writes != 1 {
		t.Errorf("got %v after %d signs of life", err, log.writes)
	}
}

func TestUnknownEffortIsRefused(t *testing.T) {
	_, err := claude.New([]string{"false"}).Turn(t.Context(), provider.Request{Dir: t.TempDir(), StateDir: t.TempDir(), Effort: "hihg"})
	if err == nil || !strings.Contains(err.Error(), `no effort "hihg"`) {
		t.Errorf("got %v", err)
	}
}

func TestUnknownToolIsDenied(t *testing.T) {
	_, log, err := fake(t.Context(), t, `
		echo '{"type":"control_request","request_id":"r","request":{"subtype":"can_use_tool","tool_name":"New","input":{}}}'
		grep -q '"behavior":"deny"' && `+printResult)
	if err != nil || !strings.Contains(log.text.String(), "> New {}: denied") {
		t.Errorf("got %v and %q", err, &log.text)
	}
}
