package coordinator

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/launch"
	"github.com/fleet/fleet/internal/runs"
	"github.com/fleet/fleet/internal/suggest"
)

// CommandOf returns the name of the slash command that a text begins with, or "" for a prompt.
// One that begins with a path, as in "/etc/hosts is wrong", is a prompt.
func CommandOf(text string) (name, rest string) {
	word, rest := cutWord(text)
	if name, isCommand := strings.CutPrefix(word, "/"); isCommand && !strings.Contains(name, "/") {
		return name, rest
	}
	return "", text
}

// command looks a name up among the session's commands, then the workflows, then fleet's.
// What one of fleet's prints goes to printed too.
func (s *Session) command(ctx context.Context, name, rest string, printed io.Writer) (output, error) {
	if own := ownCommandNamed(name); own != nil {
		return own.call(ctx, s, rest)
	}
	words, err := shellquote.Split(rest)
	if err != nil {
		return output{}, usagef("/%s: %v", name, err)
	}
	h, err := s.host("")
	if err != nil && !s.isFleets(name) { // /config and /doctor can mend the settings
		return output{}, err
	}
	def, err := s.workflowFor(h, name)
	switch {
	case isNotFound(err):
		var names []string
		for _, c := range s.Commands() {
			names = append(names, "/"+c.Name)
		}
		return output{}, cmp.Or(runs.Usage(config.RefuseCommand(name)), usagef("there is no command /%s%s", name, suggest.Hint("/"+name, names)))
	case err != nil:
		return output{}, err
	case def != nil:
		words = append([]string{"/" + name}, words...)
	default:
		words = append([]string{name}, words...)
	}
	if slices.Contains(words, "--help") || slices.Contains(words, "-h") || def == nil && !slices.Contains([]string{"run", "resume", "approve", "reject", "fork"}, name) {
		return output{}, s.print(ctx, words, printed)
	}
	w, err := s.spawnCommand(name, words, def != nil && def.Loop, 0)
	return output{data: startedWorker{w.Name}}, err
}

func (s *Session) isFleets(name string) bool {
	return slices.ContainsFunc(s.options.Commands, func(c Command) bool { return c.Name == name })
}

// IsReserved reports whether a name is that of a command of fleet's which no workflow can take.
func IsReserved(name string) bool {
	return slices.Contains([]string{"config", "diagnose", "doctor", "loops"}, name)
}

// workflowFor returns nil for a command of fleet's, whose name only a trusted workflow can take.
func (s *Session) workflowFor(h *runs.Host, name string) (*definitions.Workflow, error) {
	if h == nil || IsReserved(name) {
		return nil, nil
	}
	def, err := h.Workflow(h.Catalog, "/"+name)
	if s.isFleets(name) && (err != nil || !def.File.Trusted) {
		return nil, nil
	}
	return def, err
}

func isNotFound(err error) bool {
	_, is := errors.AsType[*definitions.NotFoundError](err)
	return is
}

// print runs a command that starts no run, and passes on what it prints.
func (s *Session) print(ctx context.Context, words []string, printed io.Writer) error {
	running, done := s.interruptible()
	defer done()
	running, cancel := context.WithCancel(running)
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	if s.options.Host.Config.JSON {
		words = append([]string{"--json"}, words...)
	}
	out := &lines{to: teller{s, Output}}
	both := io.MultiWriter(out, printed)
	code, err := s.call(words).Run(running, both, both)
	if out.flush(); err == nil && code != 0 && running.Err() == nil {
		return &launch.Error{Code: code, Stderr: "/" + strings.TrimPrefix(words[0], "/") + " failed"}
	}
	return err
}

// lines passes on whole lines, without the last line's end.
type lines struct {
	to   io.Writer
	held []byte
}

func (l *lines) Write(p []byte) (int, error) {
	end := strings.LastIndexByte(string(p), '\n')
	if end >= 0 {
		l.held = append(l.held, p[:end]...)
		l.flush()
	}
	l.held = append(l.held, p[end+1:]...)
	return len(p), nil
}

func (l *lines) flush() {
	if len(l.held) > 0 {
		_, _ = l.to.Write(l.held) // a teller takes all
	}
	l.held = l.held[:0]
}
