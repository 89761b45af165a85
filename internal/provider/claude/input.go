package claude

import (
	"cmp"
	"slices"
	"time"

	"github.com/google/uuid"
)

// open begins the exchange. The prompt waits until any MCP servers have started.
func (t *turn) open() {
	t.send(control("initialize"))
	if len(t.req.Servers) > 0 {
		t.send(serversRequest(t.req.Servers))
		return
	}
	t.prompt()
}

func (t *turn) noteServers(e *event) {
	for _, server := range t.req.Servers {
		if why := cmp.Or(e.Response.Response.Errors[server.Name], e.Response.Error); why != "" {
			t.ServerFailed(server.Name, why)
		}
	}
	t.prompt()
}

func (t *turn) prompt() {
	t.send(userMessage(uuid.NewString(), t.req.Prompt))
	t.steer()
}

func (t *turn) steer() {
	t.stopSteering = t.req.OnSteer(func(message string) {
		t.awaited = uuid.NewString()
		t.send(userMessage(t.awaited, message))
	})
}

// noteResult ends the exchange, unless a steering message came too late for this result and gets one of its own.
func (t *turn) noteResult() {
	t.stopSteering()
	if len(t.result.Answers) == 0 || slices.Contains(t.result.Answers, t.awaited) {
		t.awaited = ""
	}
	if t.awaited != "" && !t.result.failed() {
		t.steer()
		return
	}
	t.toCLI.Close()
	time.AfterFunc(exitGrace, t.kill)
}

// interrupt asks the CLI to stop and report, and ends it if it does not.
func (t *turn) interrupt() {
	t.send(control("interrupt"))
	time.AfterFunc(interruptGrace, t.kill)
}

// send keeps messages in order but does not wait, as the CLI may be waiting for
// its own output to be read. If the CLI has gone, the turn ends by other means.
func (t *turn) send(message []byte) {
	t.sending.Lock()
	defer t.sending.Unlock()
	previous, sent := t.lastSent, make(chan struct{})
	t.lastSent = sent
	go func() {
		defer close(sent)
		if previous != nil {
			<-previous
		}
		_, _ = t.toCLI.Write(message)
	}()
}
