package copilot

import (
	"cmp"
	"context"
	"crypto/rand"
	"math"
	"sync"
	"time"

	sdk "github.com/github/copilot-sdk/go"
	"github.com/github/copilot-sdk/go/rpc"
	"golang.org/x/sync/errgroup"

	"github.com/fleet/fleet/internal/provider"
)

// exitGrace is how long the CLI has to stop work and save the conversation.
const exitGrace = 5 * time.Second

// A turn follows the CLI's events and answers its questions.
type turn struct {
	*provider.Reporter
	req    provider.Request
	giveUp context.CancelFunc // cuts the CLI's retries short
	// prompted is closed, by notePrompted, once the CLI has the prompt, which no steering message may overtake.
	prompted     chan struct{}
	notePrompted sync.Once
	// announced gets a token for each tool call, once the words before it have been passed on.
	announced chan struct{}

	mu       sync.Mutex
	text     string // of the model's latest message
	spent    provider.Spend
	fault    *provider.Fault // of the latest request, if it failed
	failures int             // requests in a row
}

func (t *turn) run(ctx context.Context, conn *connection) (provider.Reply, error) {
	// Without a deadline, the SDK would set one of a minute.
	ctx, t.giveUp = context.WithTimeout(ctx, math.MaxInt64)
	defer t.giveUp()
	session, err := t.open(ctx, conn)
	if err != nil {
		return provider.Reply{}, err
	}
	go t.watch(ctx, conn)
	err = t.converse(ctx, session)
	leave(session, err != nil)

	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case err == nil && t.fault == nil:
		return provider.Reply{Text: t.text, Session: session.SessionID}, nil
	case t.fault != nil:
		return provider.Reply{}, t.fault.Err("copilot", login)
	}
	return provider.Reply{}, provider.Fault{Class: provider.Transient, Text: err.Error()}.Err("copilot", login)
}

// watch ends the turn if the connection is lost, which the SDK would wait on for ever.
func (t *turn) watch(ctx context.Context, conn *connection) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Second):
		}
		if _, err := conn.Ping(ctx, ""); err != nil && ctx.Err() == nil {
			t.mu.Lock()
			defer t.mu.Unlock()
			t.fault = &provider.Fault{Class: provider.Transient, Text: "the connection was lost: " + err.Error()}
			t.giveUp()
			return
		}
	}
}

// converse returns once the prompt, and each steering message that was taken, is answered.
func (t *turn) converse(ctx context.Context, session *sdk.Session) error {
	send := func(prompt, mode string) error {
		_, err := session.SendAndWait(ctx, sdk.MessageOptions{Prompt: prompt, Mode: mode})
		return err
	}
	var steering errgroup.Group
	stop := t.req.OnSteer(func(message string) {
		steering.Go(func() error {
			select {
			case <-t.prompted:
				return send(message, "immediate")
			case <-ctx.Done():
				return ctx.Err()
			}
		})
	})
	err := send(t.req.Prompt, "")
	stop()
	if err != nil {
		t.giveUp()
	}
	if err = cmp.Or(err, steering.Wait()); err != nil {
		return err
	}
	return settle(ctx, session)
}

// settle waits for what the model says of a command that has ended in the background. The CLI
// may report that it is idle just before it asks.
func settle(ctx context.Context, session *sdk.Session) error {
	if _, err := session.RPC.Tasks.WaitForPending(ctx); err != nil {
		return err
	}
	// The SDK queues events, in order: once this one is heard, all before it have been.
	mark, heard := rand.Text(), make(chan struct{})
	defer session.On(func(event sdk.SessionEvent) {
		if info, is := event.Data.(*rpc.SessionInfoData); is && info.Message == mark {
			close(heard)
		}
	})()
	if err := session.Log(ctx, mark, &sdk.LogOptions{Ephemeral: sdk.Bool(true)}); err != nil {
		return err
	}
	select {
	case <-heard:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// leave lets go of a session. If the CLI does not answer, closing the connection ends the wait.
func leave(session *sdk.Session, abort bool) {
	ctx, cancel := context.WithTimeout(context.Background(), exitGrace)
	go func() {
		defer cancel()
		if abort {
			_ = session.Abort(ctx)
		}
		_ = session.Disconnect()
	}()
	<-ctx.Done()
}

func (t *turn) spend() provider.Spend {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.spent
}
