package coordinator

import (
	"io"
	"strings"
	"sync"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/coordinator/toolserver"
	"github.com/fleet/fleet/internal/provider"
	"github.com/fleet/fleet/internal/redact"
	"github.com/fleet/fleet/internal/shorten"
)

// A teller is a writer whose every write is an event.
type teller struct {
	s    *Session
	kind Kind
}

func (t teller) Write(p []byte) (int, error) {
	t.s.tell(t.kind, string(p))
	return len(p), nil
}

// A voice turns what the coordinator says and does into events. It streams
// through the redactor, as a secret may be split between two pieces.
type voice struct {
	s                   *Session
	mu                  sync.Mutex
	said                strings.Builder // since the last tool call
	printable, redacted io.WriteCloser
}

func (s *Session) newVoice() *voice { return &voice{s: s} }

func (v *voice) Saying(text string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.said.Len() == 0 {
		v.redacted = v.s.options.Host.Redactor.Writer(teller{v.s, Delta})
		v.printable = redact.PrintableWriter(v.redacted)
	}
	v.said.WriteString(text)
	_, _ = io.WriteString(v.printable, text) // a teller takes all
}

func (v *voice) Calling(call provider.Entry) {
	if said := v.close(); strings.TrimSpace(said) != "" {
		v.s.tell(Reply, said)
	}
	for _, prefix := range []string{"mcp__" + toolserver.Name + "__", toolserver.Name + "/", toolserver.Name + "-"} {
		call.Tool = strings.TrimPrefix(call.Tool, prefix)
	}
	line := call.Tool + " " + shorten.Line(v.s.safe(call.Text), 200)
	if call.Why != "" {
		line += " (denied: " + call.Why + ")"
	}
	v.s.tell(ToolCall, line)
}

// close ends a stretch of speech, and returns it.
func (v *voice) close() string {
	v.mu.Lock()
	defer v.mu.Unlock()
	said := v.said.String()
	if v.said.Reset(); said != "" {
		_, _ = v.printable.Close(), v.redacted.Close()
	}
	return said
}

// A watcher passes on what the engine has to say of a run that this process drives.
type watcher struct {
	s    *Session
	name string
}

func (watcher) Event(machine.Event)   {}
func (watcher) Change(machine.Change) {}
func (w watcher) Note(text string)    { w.s.tell(Notice, w.name+": "+text) }

func (w watcher) Notice(n engine.Notice) {
	if w.Note(strings.TrimSpace(n.Message)); n.Kind == engine.Stuck {
		w.s.change(func() { w.s.escalate(w.name + " " + n.Message) })
	}
}
