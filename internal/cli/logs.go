package cli

import (
	"fmt"
	"io"
	"time"

	"github.com/fleet/fleet/internal/redact"
	"github.com/fleet/fleet/internal/runs"
)

type logsCmd struct {
	runArg `embed:""`
	Stage  string `arg:"" optional:"" help:"Only this stage, or this visit, as in fix@2."`
	Follow bool   `short:"f" help:"Go on printing until the run stops."`
}

func (c *logsCmd) Run(a *app) error {
	r, err := a.host.Open(c.ID)
	if err != nil {
		return err
	}
	logs, err := r.Logs(c.Stage)
	if err != nil {
		return err
	}
	text := &textLogs{out: a.stdout}
	var out logWriter = text
	if a.wantsJSON() {
		out = &jsonLogs{out: a.stdout, stream: c.Follow}
	}
	for {
		live := c.Follow && r.Live()
		if err := logs.Next(out.write); err != nil {
			return err
		}
		if !live {
			if text.heading == "" && !a.wantsJSON() {
				a.notef("there are no logs: nothing was printed, or the retention settings did not keep it")
			}
			return out.finish()
		}
		select {
		case <-a.ctx.Done():
			return a.ctx.Err()
		case <-time.After(100 * time.Millisecond):
		}
	}
}

type logWriter interface {
	write(runs.LogPiece) error
	finish() error
}

// textLogs prints each step's log under a heading.
type textLogs struct {
	out     io.Writer
	heading string
	midLine bool
}

func (l *textLogs) write(piece runs.LogPiece) error {
	if piece.Step != l.heading {
		l.heading = piece.Step
		_ = l.finish() // the write below reports it
		fmt.Fprintf(l.out, "==> %s\n", piece.Step)
	}
	l.midLine = piece.Text[len(piece.Text)-1] != '\n'
	_, err := io.WriteString(l.out, redact.Printable(piece.Text))
	return err
}

func (l *textLogs) finish() (err error) {
	if l.midLine {
		_, err = fmt.Fprintln(l.out)
	}
	return err
}

// jsonLogs prints an array of pieces, or when following one piece a line.
type jsonLogs struct {
	out     io.Writer
	stream  bool
	started bool
}

func (l *jsonLogs) write(piece runs.LogPiece) error {
	switch {
	case l.stream:
	case l.started:
		fmt.Fprint(l.out, ",")
	default:
		fmt.Fprint(l.out, "[")
	}
	l.started = true
	return writeJSON(l.out, piece, "")
}

func (l *jsonLogs) finish() (err error) {
	switch {
	case l.stream:
	case l.started:
		_, err = fmt.Fprintln(l.out, "]")
	default:
		_, err = fmt.Fprintln(l.out, "[]")
	}
	return err
}
