// Package command makes any program an agent: it reads the prompt on stdin and prints its reply.
package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/fleet/fleet/internal/proc"
	"github.com/fleet/fleet/internal/provider"
)

const (
	maxReply = 64 << 20
	tempFail = 75 // the exit code EX_TEMPFAIL of sysexits.h
	// maxNotice is the longest that a usage-limit message can be. A longer line only quotes one.
	maxNotice = 300
)

var errTooLong = fmt.Errorf("the agent's reply is over the limit of %d MiB", maxReply>>20)

// New returns a provider that runs argv once for each turn.
func New(argv []string) provider.Provider { return program(argv) }

type program []string

func (argv program) Turn(ctx context.Context, req provider.Request) (provider.Reply, error) {
	history, err := loadConversation(req.StateDir, req.Session)
	if err != nil {
		return provider.Reply{}, err
	}
	if req.Env, err = environment(req); err != nil {
		return provider.Reply{}, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	stdout, stderr := &replyBuffer{stop: stop}, new(proc.Tail)
	code, err := req.Run(ctx, proc.Spec{
		Argv:   argv,
		Stdin:  strings.NewReader(input(req, history)),
		Stdout: io.MultiWriter(stdout, req.Log),
		Stderr: io.MultiWriter(stderr, req.Log),
	})
	if errors.Is(context.Cause(ctx), errTooLong) {
		return provider.Reply{}, errTooLong
	}
	reply := provider.Reply{Text: strings.TrimRight(stdout.text.String(), "\r\n")}
	if err != nil {
		return reply, err
	}
	if code != 0 {
		return reply, failure(argv[0], code, reply.Text, stderr.String())
	}
	reply.Session, err = saveTurn(req.StateDir, turn{req.Session, req.Prompt, reply.Text})
	return reply, err
}

// failure classes a non-zero exit. It is a Quota if the last line of either
// output says that a usage limit is reached, and when it resets.
func failure(name string, code int, stdout, stderr string) error {
	for _, output := range []string{stderr, stdout} {
		line := strings.TrimSpace(output[strings.LastIndexByte(output, '\n')+1:])
		if len(line) <= maxNotice && provider.MentionsLimit(line) && !provider.ResetTime(line, time.Now()).IsZero() {
			return provider.Fault{Class: provider.Quota, Text: line}.Err(name, "")
		}
	}
	err := provider.ExitError(name, code, stderr)
	if code == tempFail {
		err.Class = provider.Transient
	}
	return err
}

// environment sets every variable of the turn or else removes it, so that none
// is inherited from a run that this one is inside.
func environment(req provider.Request) ([]string, error) {
	var schemaFile string
	if req.Schema != nil {
		var err error
		if schemaFile, err = provider.Store(req.StateDir, ".schema.json", req.Schema); err != nil {
			return nil, err
		}
	}
	env := slices.Clone(req.Env)
	var longContext string
	if req.LongContext {
		longContext = "1"
	}
	for _, v := range [][2]string{{"FLEET_OUTPUT_SCHEMA=", schemaFile}, {"FLEET_MODEL=", req.Model}, {"FLEET_EFFORT=", req.Effort}, {"FLEET_LONG_CONTEXT=", longContext}} {
		env = slices.DeleteFunc(env, func(entry string) bool { return strings.HasPrefix(entry, v[0]) })
		if v[1] != "" {
			env = append(env, v[0]+v[1])
		}
	}
	return env, nil
}

// A replyBuffer stops the agent when its reply passes the limit.
type replyBuffer struct {
	text strings.Builder
	stop context.CancelCauseFunc
}

func (b *replyBuffer) Write(p []byte) (int, error) {
	kept := min(len(p), maxReply-b.text.Len())
	b.text.Write(p[:kept])
	if strings.Trim(string(p[kept:]), "\r\n") != "" { // trailing newlines are no part of the reply
		b.stop(errTooLong)
		return kept, errTooLong
	}
	return len(p), nil
}

func (program) Traits([]string) provider.Traits { return provider.Traits{} }
