// Package jsonrpc talks JSON-RPC with an agent's program, one message a line.
//
// Unlike the ACP library's connection, it takes lines of any length at any
// rate. Every callback runs in order, on the goroutine that is waiting.
package jsonrpc

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/fleet/fleet/internal/provider"
)

const (
	cancelGrace = 5 * time.Second // for a program to wind up a cancelled turn, and report its spend
	exitGrace   = 2 * time.Second
)

// ErrUnsupported answers a request that a Handler does not know.
var ErrUnsupported = &Error{Code: -32601, Message: "fleet does not support this request"}

// An Error is the answer to a request that failed.
type Error struct {
	Code    int             `json:"code"`
	Message string          `json:"message"`
	Data    json.RawMessage `json:"data,omitempty"`
}

func (e *Error) Error() string {
	if e.Data == nil {
		return e.Message
	}
	return e.Message + ": " + provider.Clip(string(e.Data))
}

// A Handler takes the program's notifications, and answers its requests.
type Handler func(method string, params json.RawMessage) (result any, err *Error)

type message[Body any] struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  Body            `json:"params,omitempty"`
	Result  Body            `json:"result,omitempty"`
	Error   *Error          `json:"error,omitempty"`
}

// A Conn is a running program. It is not safe for concurrent use.
type Conn struct {
	name     string
	process  *provider.Process
	handle   Handler
	incoming chan message[json.RawMessage]
	closed   chan struct{}
	reader   sync.WaitGroup
	written  chan struct{} // closed when all that was sent has been written
	requests int
	pending  map[string]func(json.RawMessage, *Error) // by request id
}

// Connect takes over a process until Close. Output that is not JSON is logged.
func Connect(name string, process *provider.Process, report *provider.Reporter, handle Handler) *Conn {
	c := &Conn{
		name: name, process: process, handle: handle,
		incoming: make(chan message[json.RawMessage]),
		closed:   make(chan struct{}),
		written:  make(chan struct{}),
		pending:  map[string]func(json.RawMessage, *Error){},
	}
	close(c.written)
	c.reader.Go(func() { c.read(report) })
	return c
}

func (c *Conn) read(report *provider.Reporter) {
	defer close(c.incoming)
	lines := bufio.NewReaderSize(c.process.Stdout, 64<<10)
	for {
		line, err := lines.ReadBytes('\n')
		var m message[json.RawMessage]
		if json.Unmarshal(line, &m) == nil {
			report.Alive()
			select {
			case c.incoming <- m:
			case <-c.closed:
			}
		} else if len(line) > 1 {
			report.Logf("%s", provider.Clip(string(line)))
		}
		if err != nil {
			return
		}
	}
}

// send keeps order but does not wait, as the program may be waiting to be read.
func (c *Conn) send(m message[any]) {
	m.Version = "2.0"
	line, _ := json.Marshal(m) // only plain data, and JSON that has been parsed
	c.inTurn(func() { _, _ = c.process.Stdin.Write(append(line, '\n')) })
}

func (c *Conn) inTurn(write func()) {
	earlier, written := c.written, make(chan struct{})
	c.written = written
	go func() {
		<-earlier
		write()
		close(written)
	}()
}

// Notify sends a notification.
func (c *Conn) Notify(method string, params any) {
	c.send(message[any]{Method: method, Params: params})
}

// Ask sends a request. A later Wait fills in result, unless nil, and calls then.
func (c *Conn) Ask(method string, params, result any, then func(error)) {
	c.requests++
	id := strconv.Itoa(c.requests)
	c.pending[id] = func(answer json.RawMessage, failure *Error) {
		if failure != nil {
			then(failure)
		} else if err := json.Unmarshal(answer, &result); err != nil {
			then(fmt.Errorf("cannot read %s's answer to %s: %w", c.name, method, err))
		} else {
			then(nil)
		}
	}
	c.send(message[any]{ID: json.RawMessage(id), Method: method, Params: params})
}

// Call sends a request and waits for its answer.
func (c *Conn) Call(ctx context.Context, method string, params, result any) error {
	var answered bool
	var failure error
	c.Ask(method, params, result, func(err error) { answered, failure = true, err })
	if err := c.Wait(ctx, func() bool { return answered }, nil, nil); err != nil {
		return err
	}
	return failure
}

// Wait handles messages until done, and meanwhile gives steered what steer brings.
// It is an error if the program ends first.
func (c *Conn) Wait(ctx context.Context, done func() bool, steer <-chan string, steered func(string)) error {
	for !done() {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case text, open := <-steer:
			if open {
				steered(text)
			} else {
				steer = nil
			}
		case m, open := <-c.incoming:
			if !open {
				return c.ended()
			}
			c.dispatch(m)
		}
	}
	return nil
}

func (c *Conn) ended() error {
	if err := c.process.Stop(); err != nil {
		return err
	}
	return &provider.Error{Class: provider.Transient, Message: c.name + "'s output ended before its result"}
}

func (c *Conn) dispatch(m message[json.RawMessage]) {
	if m.Method != "" {
		if result, err := c.handle(m.Method, m.Params); m.ID != nil {
			c.send(message[any]{ID: m.ID, Result: result, Error: err})
		}
	} else if answered := c.pending[string(m.ID)]; answered != nil {
		delete(c.pending, string(m.ID))
		answered(m.Result, m.Error)
	}
}

// Linger is Wait for a moment only, for a program that has been asked to stop.
func (c *Conn) Linger(done func() bool) {
	ctx, cancel := context.WithTimeout(context.Background(), cancelGrace)
	defer cancel()
	_ = c.Wait(ctx, done, nil, nil)
}

// Close gives the program a moment to save its state and exit, then ends it and all that it started.
func (c *Conn) Close() {
	c.inTurn(func() { c.process.Stdin.Close() })
	defer time.AfterFunc(exitGrace, func() { _ = c.process.Stop() }).Stop()
	close(c.closed)
	c.reader.Wait()
	_ = c.process.Stop()
}
